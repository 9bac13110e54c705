// Highlight a %%sql cell as SQL, and give a figure its alt text.
const SQL = "text/x-pgsql";

function highlight(panel, cell) {
  if (cell.type !== "code") return;
  const choose = () => {
    const isSql = /^\s*%%sql\b/.test(cell.sharedModel.getSource());
    if (isSql !== (cell.mimeType === SQL)) cell.mimeType = isSql ? SQL : panel.content.codeMimetype;
  };
  cell.contentChanged.connect(choose);
  // The notebook sets every cell back to Python when its kernel starts.
  cell.mimeTypeChanged.connect(() => queueMicrotask(choose));
  choose();
}

function withAltText(usual) {
  return {
    ...usual,
    mimeTypes: ["image/png"],
    createRenderer(options) {
      const renderer = usual.createRenderer(options);
      const render = renderer.renderModel.bind(renderer);
      renderer.renderModel = async (model) => {
        await render(model);
        const alt = model.metadata["image/png"]?.alt;
        if (alt) renderer.node.querySelector("img").alt = alt;
      };
      return renderer;
    },
  };
}

export const plugin = (lab) => ({
  id: "etl-workbook:cells",
  requires: [lab.notebook.INotebookTracker, lab.rendermime.IRenderMimeRegistry],
  activate(app, notebooks, renderers) {
    renderers.addFactory(withAltText(renderers.getFactory("image/png")));
    notebooks.widgetAdded.connect((_, panel) => {
      for (const cell of panel.model.cells) highlight(panel, cell);
      panel.model.cells.changed.connect((_, change) => change.newValues.forEach((cell) => highlight(panel, cell)));
    });
  },
});
