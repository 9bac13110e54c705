"""What one seed and a verdict cannot prove of a check."""

from etl_workbook.checks.checker import run_check
from etl_workbook.checks.trial import Trial
from etl_workbook.course import catalog
from etl_workbook.course.lesson_code import exercises_of
from etl_workbook.publishing.answers import other_answers

find = catalog.current().find


def test_a_twelve_hour_clock_is_named_whichever_zone_comes_first(server_url, tmp_path):
    namespace = {}
    exec(next(one.code for one in other_answers(find("12")) if one.verdict == "twelve_hours"), namespace)
    for seed in range(24):
        with Trial(exercises_of(find("12"))["notice"], server_url, seed) as trial:
            assert run_check(trial.exercise.check, trial, namespace, tmp_path).mistake == "twelve_hours", seed


def test_feedback_on_tests_names_the_command_that_a_learner_would_run(server_url, tmp_path):
    (tmp_path / "test_transform.py").write_text("def test_nothing():\n    assert 1 == 2\n", encoding="utf-8")
    with Trial(exercises_of(find("17"))["test_transform.py"], server_url) as trial:
        result = run_check(trial.exercise.check, trial, {}, tmp_path)
    assert result.mistake == "fails_on_right_code"
    assert result.details.startswith("Ran: python -m pytest test_transform.py\nExit code: 1\n")
    assert "version" not in result.details


def test_a_query_with_no_order_is_refused_whichever_order_its_rows_come_in(server_url, tmp_path):
    day = "(timestamp AT TIME ZONE 'America/New_York')::date"
    namespace = {"daily_counts": f"SELECT {day} AS day, count(*) AS positions FROM positions GROUP BY day"}
    for seed in range(12):
        with Trial(exercises_of(find("06"))["daily_counts"], server_url, seed) as trial:
            assert run_check(trial.exercise.check, trial, namespace, tmp_path).mistake == "not_ordered", seed
