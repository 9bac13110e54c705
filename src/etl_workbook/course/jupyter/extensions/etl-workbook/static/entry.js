// JupyterLab loads an extension as a "container": `init` is given its libraries, and `get` returns the plugins.
(() => {
  const here = document.currentScript.src;
  const LIBRARIES = {
    apputils: "@jupyterlab/apputils",
    docmanager: "@jupyterlab/docmanager",
    notebook: "@jupyterlab/notebook",
    rendermime: "@jupyterlab/rendermime",
    services: "@jupyterlab/services",
    ui: "@jupyterlab/ui-components",
    widgets: "@lumino/widgets",
  };
  let shared;

  async function get() {
    const lab = {};
    for (const [name, library] of Object.entries(LIBRARIES)) {
      lab[name] = (await Object.values(shared[library])[0].get())();
    }
    const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("style.css", here) });
    document.head.append(style);
    const files = ["saving.js", "place.js", "home.js", "cells.js"];
    const modules = await Promise.all(files.map((file) => import(new URL(file, here))));
    return () => modules.map((module) => ({ autoStart: true, ...module.plugin(lab) }));
  }

  (window._JUPYTERLAB ??= {})["etl-workbook"] = { init: (libraries) => (shared = libraries), get };
})();
