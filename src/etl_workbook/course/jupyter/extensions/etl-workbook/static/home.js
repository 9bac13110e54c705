// The home page. The server fills in templates/home.html, and this file makes its buttons work.
import { ask, goTo } from "./common.js";

const QUESTIONS = {
  reset: "Its notebook, tables, files and progress become a backup, which you can restore from this page.",
  restore: "What it replaces becomes a backup too, so nothing is lost.",
  update: "Your answers are kept, and you can undo the update from this page.",
};
// What the commands advise in a terminal, and this page has done already.
const DONE_HERE = / ?If (it|one of these) is open in JupyterLab.*|\n?To (have \w+ back|undo this), run .*/g;

class Home {
  constructor(lab, app, documents) {
    Object.assign(this, { lab, app, documents, widget: new lab.widgets.Widget() });
    const { widget } = this;
    widget.id = "workbook-home";
    Object.assign(widget.title, { label: "Home", icon: lab.ui.homeIcon, closable: false });
    widget.onAfterShow = () => this.refresh();
    widget.node.innerHTML = '<div role="status" class="report" hidden></div><div class="page"></div>';
    widget.node.addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (button) this.act(button).catch((error) => this.report(error.message, false));
    });
  }

  async refresh() {
    try {
      const { html } = await ask(this.lab, "home");
      if (html !== this.html) this.widget.node.querySelector(".page").innerHTML = this.html = html;
    } catch (error) {
      this.report(error.message, false);
    }
  }

  report(text, succeeded) {
    const box = this.widget.node.querySelector(".report");
    Object.assign(box, { textContent: text, hidden: !text }).classList.toggle("failed", !succeeded);
    this.widget.node.scrollTop = 0;
  }

  async act(button) {
    const { notebook, exercise, path, command } = button.dataset;
    if (command) return this.run(button);
    this.report("", true);
    if (path) return this.app.commands.execute("filebrowser:open-path", { path });
    const panel = this.documents.openOrReveal(notebook, "Notebook");
    if (exercise) await goTo(panel, (panel.wantedPlace = { exercise }));
  }

  async run(button) {
    const { Dialog, showDialog } = this.lab.apputils;
    const { command, question, affects } = button.dataset;
    const argument = button.dataset.argument ?? this.widget.node.querySelector("input").value;
    const buttons = [Dialog.cancelButton(), Dialog.okButton({ label: button.textContent })];
    if (!(await showDialog({ title: question, body: QUESTIONS[command], buttons })).button.accept) return;
    this.report("Working…", true);
    await this.close(affects.split(" "));
    const { report, succeeded } = await ask(this.lab, command, { argument });
    await this.refresh();
    this.app.shell.activateById(this.widget.id);
    this.report(report.replace(DONE_HERE, ""), succeeded);
  }

  // Save and close what is about to change on disk, or its tab would later write the old text back.
  async close(beginnings) {
    const isAffected = (path) => beginnings.some((beginning) => path.startsWith(beginning));
    for (const widget of [...this.app.shell.widgets("main")]) {
      const context = this.documents.contextForWidget(widget);
      if (!context || !isAffected(context.path)) continue;
      if (context.model.dirty) await context.save();
      widget.dispose();
    }
    // The file browser may be in a folder that is about to move.
    await this.app.commands.execute("filebrowser:go-to-path", { path: "notebooks", dontShowBrowser: true });
    const { sessions } = this.app.serviceManager;
    await sessions.refreshRunning();
    for (const session of [...sessions.running()]) if (isAffected(session.path)) await sessions.shutdown(session.id);
  }
}

export const plugin = (lab) => ({
  id: "etl-workbook:home",
  requires: [lab.docmanager.IDocumentManager],
  activate(app, documents) {
    const home = new Home(lab, app, documents);
    app.restored.then(() => {
      const [first] = app.shell.widgets("main");
      app.shell.add(home.widget, "main", { activate: false, mode: "tab-before", ref: first?.id });
      if (first) app.shell.activateById((app.shell.currentWidget ?? first).id);
      if (window.innerWidth < 760) app.shell.collapseLeft();
      home.refresh();
    });
  },
});
