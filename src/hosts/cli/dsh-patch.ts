#!/usr/bin/env node
import { start } from './start.ts'

const words = process.argv.slice(2)
void start(words[0] === '--version' ? words : ['patch', ...words])
