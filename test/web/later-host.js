// The browser's side of dsh 0.1.7, imitated around our own script: no icon keeps its name, and `configForms` with its page stands in for `settingsScope`.

/** Runs in the page, in place of the host's loader. This one also drops every other export, as any later version may. */
function load(entry) {
  const SLOTS = { 'plugins.bundle.config': 'settings.plugin.item', 'settings.plugin.item': 'gone' }
  const slot = (name) => SLOTS[name] ?? name
  const later = (ctx) => ({
    effect: (start) => ctx.effect(start),
    slots: {
      inject: (name, add) => ctx.slots.inject(slot(name), add),
      register: (options, view) =>
        ctx.slots.register({ ...options, name: slot(options.name) }, view),
    },
    inject(services, start) {
      if (services[0] === 'settingsScope') return
      const needed = services.map((name) => (name === 'configForms' ? 'settingsScope' : name))
      ctx.inject(needed, (inner) =>
        start({
          ...Object.fromEntries(needed.map((name) => [name, inner[name]])),
          ...later(inner),
          configForms: { get: (namespace) => inner.settingsScope.bind({ namespace }) },
        }),
      )
    },
  })
  // oxlint-disable-next-line no-underscore-dangle
  window.__ModuleLoader__.load({
    ...entry,
    factory(require) {
      const client = entry.factory((name) => (name.endsWith('ui-primitives') ? {} : require(name)))
      return { inject: client.inject, apply: (ctx) => client.apply(later(ctx)) }
    },
  })
}

/** For `prepare` in `ui.open`. */
export function asLaterHost(page) {
  return page.route('**/plugins/dsh-linework/client.js*', async (route) => {
    const response = await route.fetch()
    const body = (await response.text()).replace('window.__ModuleLoader__.load', () => `;(${load})`)
    await route.fulfill({ response, body })
  })
}
