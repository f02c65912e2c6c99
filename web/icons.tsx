/** Our own icons: the host renames its own between versions. Each is one stroked path on a 16 by 16 grid. */
const PATHS = {
  file: 'M3.5 1.5h6l3 3v10h-9zM6 7.5h4M6 10.5h4',
  search: 'M7 2a5 5 0 1 0 0 10A5 5 0 0 0 7 2zM10.7 10.7l3.5 3.5',
  edit: 'M2.5 13.5l.6-3L11 2.6l2.4 2.4-7.9 7.9zM9.5 4.1l2.4 2.4',
  undo: 'M5.5 2.5l-3 3 3 3M2.5 5.5H10a4 4 0 0 1 0 8H6',
  redo: 'M10.5 2.5l3 3-3 3M13.5 5.5H6a4 4 0 0 0 0 8h4',
  list: 'M2.5 3.5h11M2.5 8h11M2.5 12.5h7',
  code: 'M5 4.5L1.5 8 5 11.5M11 4.5L14.5 8 11 11.5M9 3L7 13',
  clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3.3l2.2 1.4',
  chevron: 'M4 6l4 4 4-4',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }) {
  return (
    <svg
      className="lw-icon"
      data-icon={name}
      width="14"
      height="14"
      viewBox="0 0 16 16"
      aria-hidden
    >
      <path d={PATHS[name]} />
    </svg>
  )
}
