// Ask lab_server.py. With a body, the request is a POST.
export async function ask(lab, route, body) {
  const { ServerConnection } = lab.services;
  const settings = ServerConnection.makeSettings();
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await ServerConnection.makeRequest(`${settings.baseUrl}workbook/${route}`, request, settings);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

// Such as "lesson_05", for a learner's notebook. Not for a solved one, or for one in a backup.
export function lessonOf(context) {
  const about = context.model.getMetadata?.("workbook");
  return about?.edition === "learner" && !context.path.startsWith("my-backups") ? about.lesson : null;
}

// Select an exercise's cell or the cell with this id, and scroll to it. True if there is one.
export async function goTo(panel, { cell, exercise }) {
  await panel.context.ready;
  await panel.revealed;
  const cells = [...panel.model.cells];
  let index = cells.findIndex((one) => one.id === cell);
  if (index < 0 && exercise) index = cells.findIndex((one) => one.getMetadata("exercise") === exercise);
  if (index < 0) return false;
  panel.content.deselectAll();
  panel.content.activeCellIndex = index;
  await panel.content.scrollToItem(index, "center");
  return true;
}
