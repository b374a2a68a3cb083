// CodeMirror, for editing only: the colours come from crates/trace/src/highlight.rs.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { Compartment, Transaction } from '@codemirror/state';
import { Decoration, EditorView, keymap, placeholder } from '@codemirror/view';

/**
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {string} hint Shown while the text is empty.
 * @param {(text: string) => void} onEdit
 * @param {() => void} onRun
 */
export function mount(parent, label, hint, onEdit, onRun) {
  const colours = new Compartment();
  const run = () => {
    onRun();
    return true;
  };
  const view = new EditorView({
    parent,
    root: /** @type {Document | ShadowRoot} */ (parent.getRootNode()),
    extensions: [
      history(),
      keymap.of([{ key: 'Ctrl-Enter', run }, { key: 'Cmd-Enter', run }, ...defaultKeymap, ...historyKeymap]),
      placeholder(hint),
      colours.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(update.state.doc.toString())),
    ],
  });

  return {
    /** @param {string} json Pairs of a piece of the text and its classes. */
    show(json) {
      /** @type {[string, string][]} */
      const spans = JSON.parse(json);
      const text = spans.map(([piece]) => piece).join('');
      let end = 0;
      const marks = spans.flatMap(([piece, name]) => {
        end += piece.length;
        return name ? [Decoration.mark({ class: name }).range(end - piece.length, end)] : [];
      });
      const { doc } = view.state;
      view.dispatch({
        changes: text === doc.toString() ? [] : { from: 0, to: doc.length, insert: text },
        effects: colours.reconfigure(EditorView.decorations.of(Decoration.set(marks))),
        // Undo must not go back past the text that the editor opened with.
        annotations: Transaction.addToHistory.of(doc.length > 0),
      });
    },
    /**
     * @param {number} [x]
     * @param {number} [y]
     */
    focus(x, y) {
      if (x !== undefined && y !== undefined) view.dispatch({ selection: { anchor: view.posAtCoords({ x, y }, false) } });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}
