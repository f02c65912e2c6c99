/** A thread that helps with one sweep. */
import { workerData } from 'node:worker_threads'
import { checkNextFolder, type Sweep } from './sweep.ts'

while (checkNextFolder(workerData as Sweep));
