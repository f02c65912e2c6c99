import { findProgram } from '../../src/system/process/start.ts'

/** The reason to skip if one of the programs is not on PATH, unless LINEWORK_REQUIRE_TOOLS is set. */
export const lacksPrograms = (...names) =>
  !process.env.LINEWORK_REQUIRE_TOOLS &&
  !names.every((name) => findProgram(name)) &&
  `needs ${names.join(' and ')}`
