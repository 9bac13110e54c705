// Open a lesson where the learner stopped, and bring a new kernel up to that cell.
import { ask, goTo, lessonOf } from "./common.js";
import { keepSaved, saved } from "./saving.js";

const CATCH_UP = "Run the cells above the selected one again, keeping your tables and files as they are";

// The value of a Python expression, as JSON.
async function evaluate(panel, expression) {
  await panel.sessionContext.ready;
  const user_expressions = { value: `__import__("IPython").display.JSON([${expression}])` };
  const request = { code: "", silent: true, user_expressions };
  const reply = await panel.sessionContext.session.kernel.requestExecute(request).done;
  const value = reply.content.user_expressions?.value;
  if (value?.status !== "ok") throw new Error(value?.evalue || "It was interrupted.");
  return value.data["application/json"][0];
}

async function catchUp(lab, panel) {
  const { Notification, showErrorMessage } = lab.apputils;
  const note = Notification.emit("Catching up…", "in-progress", { autoClose: false });
  const values = [lessonOf(panel.context), panel.content.activeCell.model.id].map((text) => JSON.stringify(text));
  try {
    await saved(panel.model);
    const module = '__import__("importlib").import_module("etl_workbook.course.sittings")';
    const problems = await evaluate(panel, `${module}.catch_up(${values})`);
    Notification.success("Caught up. Go on from the selected cell.", { autoClose: 5000 });
    if (problems) showErrorMessage("Caught up, but note", problems);
  } catch (error) {
    showErrorMessage("Could not catch up", error.message);
  } finally {
    Notification.dismiss(note);
  }
}

// For a kernel that knows nothing yet. The offer goes away as soon as any cell is run.
function offerToCatchUp(lab, panel) {
  const above = [...panel.model.cells].slice(0, panel.content.activeCellIndex);
  const isPastSetUp = above.some((cell) => cell.sharedModel.getSource().includes("start_lesson("));
  if (!isPastSetUp || panel.node.querySelector(".workbook-offer")) return;
  const offer = new lab.widgets.Widget();
  offer.addClass("workbook-offer");
  offer.node.innerHTML = `<span>Python has started again, and has forgotten the cells above.</span>
    <button title="${CATCH_UP}">Catch up to here</button>`;
  offer.node.querySelector("button").onclick = () => {
    offer.dispose();
    catchUp(lab, panel);
  };
  panel.contentHeader.addWidget(offer);
  lab.notebook.NotebookActions.executionScheduled.connect((_, { notebook }) => {
    if (notebook === panel.content) offer.dispose();
  }, offer);
}

async function resume(lab, panel, lesson) {
  panel.sessionContext.statusChanged.connect((_, status) => status.endsWith("restarting") && offerToCatchUp(lab, panel));
  const place = await ask(lab, `place/${lesson}`);
  if (!(await goTo(panel, panel.wantedPlace ?? place))) return;
  if (!(await evaluate(panel, '"lesson" in globals()'))) offerToCatchUp(lab, panel);
}

export const plugin = (lab) => ({
  id: "etl-workbook:place",
  requires: [lab.notebook.INotebookTracker, lab.docmanager.IDocumentManager],
  activate(app, notebooks, documents) {
    notebooks.widgetAdded.connect(async (_, panel) => {
      await panel.context.ready;
      const lesson = lessonOf(panel.context);
      if (!lesson) return;
      keepSaved(lab, app, documents, panel);
      const button = new lab.ui.ToolbarButton({ label: "Catch up", tooltip: CATCH_UP, onClick: () => catchUp(lab, panel) });
      panel.toolbar.insertAfter("cellType", "catch-up", button);
      await resume(lab, panel, lesson);
    });
  },
});
