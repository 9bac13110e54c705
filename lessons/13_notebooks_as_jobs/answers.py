# %% tagged: right
def tagged(notebook, tag):
    found = []
    for cell in notebook["cells"]:
        if "tags" in cell["metadata"] and tag in cell["metadata"]["tags"]:
            found.append(cell["source"])
    return found


# %% tagged: tags_assumed
def tagged(notebook, tag):
    return [cell.source for cell in notebook.cells if tag in cell.metadata.tags]


# %% tagged: only_tag
def tagged(notebook, tag):
    return [cell.source for cell in notebook.cells if cell.metadata.get("tags") == [tag]]


# %% tagged: first_only
def tagged(notebook, tag):
    for cell in notebook.cells:
        if tag in cell.metadata.get("tags", []):
            return cell.source


# %% tagged: whole_cells
def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


# %% tagged: fixed_tag
def tagged(notebook, tag):
    return [cell.source for cell in report.cells if tag in cell.metadata.get("tags", [])]


# %% tagged: code_only
def tagged(notebook, tag):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code" and tag in cell.metadata.get("tags", [])]


# %% tagged: stops_at_first
def tagged(notebook, tag):
    found = []
    for cell in notebook["cells"]:
        if "tags" in cell["metadata"] and tag in cell["metadata"]["tags"]:
            found.append(cell["source"])
            return found
    return found


# %% tagged: fixed_tag
def tagged(notebook, tag):
    found = []
    for cell in notebook["cells"]:
        if "tags" in cell["metadata"] and "parameters" in cell["metadata"]["tags"]:
            found.append(cell["source"])
    return found


# %% tagged: every_cell
def tagged(notebook, tag):
    return [cell.source for cell in notebook.cells]


# %% tagged: part_of_a_tag
def tagged(notebook, tag):
    return [cell.source for cell in notebook.cells if tag in str(cell.metadata)]


# %% tagged: one_cell_only
def tagged(notebook, tag):
    found = []
    for cell in notebook.cells:
        if tag in cell.metadata.get("tags", []):
            found.append(cell.source)
        return found


# %% arguments_for: right
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += (
            ["-p", name, repr(value)] if type(value) in (int, float, bool) else ["--parameters_raw", name, value]
        )
    return arguments


# %% arguments_for: text_guessed
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-p", name, str(value)]
    return arguments


# %% arguments_for: became_text
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-r", name, str(value)]
    return arguments


# %% arguments_for: small_letters
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-p", name, str(value).lower()]
    return arguments


# %% arguments_for: not_strings
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-p", name, value]
    return arguments


# %% arguments_for: not_separate
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += [f"-p {name} {value}"]
    return arguments


# %% arguments_for: not_separate
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += f"{'-r' if isinstance(value, str) else '-p'} {name} {value}".split()
    return arguments


# %% arguments_for: right
def arguments_for(parameters):
    import json

    return ["-y", json.dumps(parameters)]


# %% arguments_for: quoted
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-r" if isinstance(value, str) else "-p", name, repr(value)]
    return arguments


# %% arguments_for: became_number
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += [
            "-r" if isinstance(value, str) else "-p",
            name,
            str(int(value) if isinstance(value, bool) else value),
        ]
    return arguments


# %% arguments_for: whole_command
def arguments_for(parameters):
    arguments = ["papermill", "in.ipynb", "out.ipynb"]
    for name, value in parameters.items():
        arguments += ["-r" if isinstance(value, str) else "-p", name, str(value)]
    return arguments


# %% arguments_for: one_parameter
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments = ["-r" if isinstance(value, str) else "-p", name, str(value)]
    return arguments


# %% arguments_for: empty_values_lost
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        if value:
            arguments += ["-r" if isinstance(value, str) else "-p", name, str(value)]
    return arguments


# %% arguments_for: text_guessed
def arguments_for(parameters):
    arguments = []
    for name, value in parameters.items():
        arguments += ["-r" if isinstance(value, str) and value.isdigit() else "-p", name, str(value)]
    return arguments


# %% arguments_for: one_parameter
def arguments_for(parameters):
    for k, v in parameters.items():
        return ["-r" if isinstance(v, str) else "-p", k, str(v)]


# %% ReportSettings: right
class ReportSettings(BaseModel, extra="forbid"):
    day: date
    step_seconds: int = Field(180, gt=9, lt=601)
    draw_map: bool = True


# %% ReportSettings: extra_allowed
class ReportSettings(BaseModel):
    day: date
    step_seconds: int = Field(180, ge=10, le=600)
    draw_map: bool = True


# %% ReportSettings: default_day
class ReportSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    day: date = date(2026, 2, 15)
    step_seconds: int = Field(180, ge=10, le=600)
    draw_map: bool = True


# %% ReportSettings: no_default
class ReportSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    day: date
    step_seconds: int = Field(ge=10, le=600)
    draw_map: bool = True


# %% ReportSettings: wrong_limits
class ReportSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    day: date
    step_seconds: int = Field(180, gt=10, lt=600)
    draw_map: bool = True


# %% ReportSettings: day_as_text
class ReportSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")
    day: str
    step_seconds: int = Field(180, ge=10, le=600)
    draw_map: bool = True


# %% ReportSettings: other_fields
class ReportSettings(BaseModel, extra="forbid"):
    day: date
    step_seconds: int = Field(180, gt=9, lt=601)
    drawmap: bool = True


# %% ReportSettings: other_type
class ReportSettings(BaseModel, extra="forbid"):
    day: date
    step_seconds: float = Field(180, gt=9, lt=601)
    draw_map: bool = True


# %% ReportSettings: other_default
class ReportSettings(BaseModel, extra="forbid"):
    day: date
    step_seconds: int = Field(180, gt=9, lt=601)
    draw_map: bool = False


# %% ReportSettings: length_limits
class ReportSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    day: date
    step_seconds: int = Field(default=180, min_length=10, max_length=600)
    draw_map: bool = True


# %% ran_in_order: right
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source != ""]
    return all(count == place for place, count in enumerate(counts, start=1))


# %% ran_in_order: only_rising
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source]
    return counts == sorted(counts)


# %% ran_in_order: markdown_counted
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.source]
    return counts == list(range(1, len(counts) + 1))


# %% ran_in_order: empty_counted
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    return counts == list(range(1, len(counts) + 1))


# %% ran_in_order: unrun_ignored
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.get("execution_count")]
    return counts == list(range(1, len(counts) + 1))


# %% ran_in_order: any_start
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source != ""]
    return counts == list(range(counts[0], counts[0] + len(counts)))


# %% ran_in_order: any_order
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source != ""]
    return sorted(counts) == list(range(1, len(counts) + 1))


# %% ran_in_order: never_true
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source != ""]
    return counts == range(1, len(counts) + 1)


# %% ran_in_order: unrun_raises
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source != ""]
    return all(count - place == 0 for place, count in enumerate(counts, start=1))


# %% ran_in_order: first_cell_only
def ran_in_order(notebook):
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source != ""]
    for place, count in enumerate(counts, start=1):
        return count == place


# %% ran_in_order: never_true
def ran_in_order(notebook):
    counts = [c.execution_count for c in notebook.cells if c.cell_type == "code" and c.source]
    return counts == range(1, len(counts) + 1)


# %% ran_in_order: right
def ran_in_order(notebook):
    expected = 1
    for cell in notebook.cells:
        if cell.cell_type != "code" or cell.source == "":
            continue
        if cell.execution_count != expected:
            return False
        expected += 1
    return True


# %% ran_in_order: stops_at_skipped
def ran_in_order(notebook):
    expected = 1
    for cell in notebook.cells:
        if cell.cell_type != "code" or cell.source == "":
            break
        if cell.execution_count != expected:
            return False
        expected += 1
    return True


# %% catch_up: right
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: reruns_finished
def catch_up(days, folder, run):
    failed = []
    for day in days:
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: file_is_enough
def catch_up(days, folder, run):
    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.exists():
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: killed_is_finished
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.exists() and "failed" not in statuses(path):
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: stops_early
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
            break
    return failed


# %% catch_up: catches_everything
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except Exception:
            failed.append(day)
    return failed


# %% catch_up: reruns_finished
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = Path(f"report-{day}.ipynb")
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: run_ignored
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run_report(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: file_assumed
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: note_has_no_status
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: one_cell_is_enough
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and "completed" in statuses(path):
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: failed_is_finished
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and not statuses(path) & {"running", "pending"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: new_days_skipped
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if not path.is_file() or statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed


# %% catch_up: other_days_returned
def catch_up(days, folder, run):
    def statuses(path):
        cells = nbformat.read(path, as_version=4).cells
        return {cell.metadata.papermill.status for cell in cells if cell.cell_type == "code"}

    failed = []
    for day in days:
        path = folder / f"report-{day}.ipynb"
        if path.is_file() and statuses(path) == {"completed"}:
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            print(day)
    return failed


# %% catch_up: right
def catch_up(days, folder, run):
    failed = []
    for day in sorted(days):
        p = folder / f"report-{day}.ipynb"
        if p.exists() and all(
            c.metadata.papermill.status == "completed"
            for c in nbformat.read(p, as_version=4).cells
            if c.cell_type == "code"
        ):
            continue
        try:
            run(day)
        except papermill.PapermillExecutionError:
            failed.append(day)
    return failed
