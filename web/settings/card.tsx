/** The settings form. Like the host's own, it holds edits until they are saved. */
import { useCallback, useState, useSyncExternalStore } from 'react'
import { keepInView } from '../cards/parts.tsx'
import type { SettingsScope } from '../host.ts'
import { Icon } from '../icons.tsx'
import { useWords } from '../words.ts'
import { FIELDS, parse, save, textOf, valueIn, type Field } from './fields.ts'
import { EXAMPLES, labelOf } from './labels.ts'

/** A control's new text, or a return to the default. */
type Edit = string | typeof RESET
const RESET = Symbol('reset')

/** One of the list under Settings > Plugins. */
export function SettingsCard({ scope }: { scope: SettingsScope }) {
  const words = useWords().settings
  const [isOpen, setOpen] = useState(false)
  const { form, isUnsaved } = useForm(scope)
  if (!form) return null
  return (
    <li className="lw-settings" data-linework="settings" data-open={isOpen}>
      <button
        type="button"
        className="lw-settings-head"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <span>
          <strong>Linework</strong>
          {words.description}
        </span>
        {isUnsaved && <span className="lw-badge">{words.unsaved}</span>}
        <Icon name="chevron" />
      </button>
      {isOpen && form}
    </li>
  )
}

/** Newer hosts give each plugin a page, which has the title already. */
export function SettingsPage({ scope }: { scope: SettingsScope }) {
  const { form } = useForm(scope)
  return (
    <div className="lw-settings" data-linework="settings" data-open>
      {form}
    </div>
  )
}

function useForm(scope: SettingsScope) {
  const words = useWords().settings
  const { value, base, user, writable } = useSyncExternalStore(
    useCallback((listener) => scope.subscribe(listener), [scope]),
    () => scope.getSnapshot(),
  )
  const [edits, setEdits] = useState<ReadonlyMap<Field, Edit>>(new Map())
  const [status, setStatus] = useState<'saving' | 'failed'>()
  if (!value) return {}

  const parsed = new Map(
    Array.from(edits, ([field, edit]) => [field, edit === RESET ? {} : parse(field, edit, words)]),
  )
  const canSave =
    edits.size > 0 && status !== 'saving' && [...parsed.values()].every(({ problem }) => !problem)
  const onSave = async () => {
    if (!canSave) return
    setStatus('saving')
    const isSaved = await save(
      scope,
      new Map(Array.from(parsed, ([field, result]) => [field, result.value])),
    ).catch(() => false)
    setStatus(isSaved ? undefined : 'failed')
    // What was typed while it saved is still to be saved.
    if (isSaved)
      setEdits((now) => new Map([...now].filter(([field, edit]) => edits.get(field) !== edit)))
  }
  const control = (field: Field) => {
    const edit = edits.get(field)
    const stored =
      edit === RESET ? (valueIn(base, field) ?? field.schema.default) : valueIn(value, field)
    const text = typeof edit === 'string' ? edit : textOf(field, stored)
    const canReset = edit !== RESET && (edit !== undefined || valueIn(user, field) !== undefined)
    const onEdit = (next: Edit) => setEdits(new Map(edits).set(field, next))
    return (
      <Control
        key={field.name}
        field={field}
        text={text}
        problem={parsed.get(field)?.problem}
        canReset={canReset}
        onEdit={onEdit}
      />
    )
  }

  // A button that is `disabled` would lose the focus.
  const form = (
    <fieldset disabled={!writable} onFocus={keepInView}>
      {FIELDS.map(control)}
      <footer>
        <p role="status" className="lw-problem">
          {!writable ? words.readOnly : status === 'failed' && words.failed}
        </p>
        <button type="button" aria-disabled={edits.size === 0} onClick={() => setEdits(new Map())}>
          {words.discard}
        </button>
        <button type="button" className="lw-save" aria-disabled={!canSave} onClick={onSave}>
          {words.save}
        </button>
      </footer>
    </fieldset>
  )
  return { form, isUnsaved: edits.size > 0 }
}

function Control({
  field,
  text,
  problem,
  canReset,
  onEdit,
}: {
  field: Field
  text: string
  problem: string | undefined
  canReset: boolean
  onEdit(edit: Edit): void
}) {
  const words = useWords()
  const { label, hint } = labelOf(field, words.language)
  const id = `linework-${field.name}`
  const shared = {
    id,
    name: field.name,
    'aria-describedby': `${id}-hint`,
    'aria-invalid': problem !== undefined,
  }
  const typed = {
    ...shared,
    value: text,
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => onEdit(event.target.value),
  }
  // The button goes, so the focus moves on to the control.
  const onReset = () => {
    onEdit(RESET)
    document.getElementById(id)?.focus()
  }
  return (
    <div className="lw-field">
      <div>
        <label htmlFor={id}>{label}</label>
        <p id={`${id}-hint`}>
          {hint} {EXAMPLES[field.name] && <code>{EXAMPLES[field.name]}</code>}{' '}
          {problem && <span className="lw-problem">{problem}</span>}
        </p>
      </div>
      {canReset && (
        <button
          type="button"
          className="lw-reset"
          aria-label={`${words.settings.reset}: ${label}`}
          onClick={onReset}
        >
          {words.settings.reset}
        </button>
      )}
      {field.control === 'switch' && (
        <input
          {...shared}
          type="checkbox"
          role="switch"
          checked={text === 'true'}
          onChange={(event) => onEdit(String(event.target.checked))}
        />
      )}
      {field.control === 'json' && (
        <textarea {...typed} rows={Math.min(12, text.split('\n').length + 1)} />
      )}
      {(field.control === 'text' || field.control === 'number') && (
        <input {...typed} type="text" inputMode={field.control === 'number' ? 'numeric' : 'text'} />
      )}
    </div>
  )
}
