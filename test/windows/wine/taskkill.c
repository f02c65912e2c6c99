// Wine 8's taskkill lacks /T. This one takes only `/T /F /PID N`, and ends that process with all that it has started.
#include <stdlib.h>
#include <string.h>
#include <windows.h>
#include <tlhelp32.h>

static void end_tree(DWORD id) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  HANDLE process = OpenProcess(PROCESS_TERMINATE, FALSE, id);
  TerminateProcess(process, 1);
  PROCESSENTRY32 entry = {.dwSize = sizeof entry};
  for (BOOL more = Process32First(snapshot, &entry); more; more = Process32Next(snapshot, &entry))
    if (entry.th32ParentProcessID == id) end_tree(entry.th32ProcessID);
}

int main(int count, char **words) {
  if (count != 5 || strcmp(words[1], "/T") || strcmp(words[2], "/F") || strcmp(words[3], "/PID")) return 1;
  end_tree(strtoul(words[4], NULL, 10));
  return 0;
}
