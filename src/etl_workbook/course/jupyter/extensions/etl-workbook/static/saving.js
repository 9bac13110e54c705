// A cell of a lesson runs only once the notebook and any open file are saved. So what was checked is on disk.
import { ask, lessonOf } from "./common.js";

const PAUSE = 1500; // milliseconds without a change, after which a lesson is saved anyway
const savers = new WeakMap(); // for each notebook's model

// Resolves when all that was typed so far is saved. Those who wait go on in the order in which they asked.
export function saved(model) {
  return savers.get(model)?.saveText();
}

class Saver {
  constructor(lab, panel, openFiles) {
    Object.assign(this, { lab, panel, openFiles, queue: Promise.resolve(), place: null });
    this.savedText = this.text();
    let timer;
    panel.model.contentChanged.connect(() => {
      clearTimeout(timer);
      timer = setTimeout(() => this.later(() => this.saveAll()), PAUSE);
    });
  }

  text() {
    return JSON.stringify([...this.panel.model.cells].map((cell) => cell.sharedModel.getSource()));
  }

  // JupyterLab itself reports a save that fails, and the cell may still run.
  later(step) {
    return (this.queue = this.queue.then(() => this.panel.isDisposed || step()).catch(console.warn));
  }

  saveText() {
    return this.later(async () => {
      for (const file of this.openFiles()) if (file.model.dirty) await file.save();
      if (this.text() !== this.savedText) await this.save();
      await this.savePlace();
    });
  }

  async saveAll() {
    const isEdited = this.text() !== this.savedText;
    const hasRun = this.place !== null; // a notebook that was only opened is left as it is
    if (isEdited || (hasRun && this.panel.model.dirty)) await this.save();
    if (isEdited) await this.savePlace();
  }

  async save() {
    const text = this.text();
    await this.panel.context.save();
    this.savedText = text;
  }

  async savePlace() {
    const { activeCell, activeCellIndex, widgets } = this.panel.content;
    if (activeCell.model.id === this.place) return;
    this.place = activeCell.model.id;
    const is_end = activeCellIndex >= widgets.findLastIndex((cell) => cell.model.type === "code");
    await ask(this.lab, `place/${lessonOf(this.panel.context)}`, { cell: this.place, is_end });
  }
}

export function keepSaved(lab, app, documents, panel) {
  const openFiles = () =>
    [...app.shell.widgets("main")]
      .map((widget) => documents.contextForWidget(widget))
      .filter((context) => context?.path.startsWith("my-files"));
  savers.set(panel.model, new Saver(lab, panel, openFiles));
}

export const plugin = (lab) => ({
  id: "etl-workbook:saving",
  provides: lab.notebook.INotebookCellExecutor,
  activate: () => ({
    async runCell(options) {
      if (options.cell.model.type === "code") await saved(options.notebook);
      return lab.notebook.runCell(options);
    },
  }),
});
