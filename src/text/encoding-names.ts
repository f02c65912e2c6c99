import names from './encoding-names.json' with { type: 'json' }

/** Whether iconv-lite knows the name. The library itself is too large to load for a check of the settings, or into the browser. */
export function isEncodingName(name: string): boolean {
  const key = name.toLowerCase().replace(/:\d{4}$|[^a-z\d]/g, '')
  return /^[ -~]+$/.test(name) && names.split(' ').includes(key)
}
