"""Checks and hints for lesson 03, Validate with Pydantic."""

import copy
import re
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from etl_workbook.checks import LessonParameters, Trial, exercise, inherits, show, unused_arguments

NAMES = ["Amara", "Bruno", "Chen", "Dina", "Emil", "Farah", "Goran", "Hana", "Idris", "Juno"]
ABOUT_RUNNER = "The model, Runner, needs `nickname` and `email` as text, and `age` and `laps` as whole numbers."
OWN_MODEL = "Your function did not use the model that it was given. Validate with its `model` argument."


class Parameters(LessonParameters):
    services = ["persons"]

    quantity: Annotated[int, Field(ge=20, le=1000)]
    bad_percent: Annotated[int, Field(ge=0, le=50)]
    seed: Annotated[int, Field(ge=0)]


class Runner(BaseModel):
    nickname: str
    email: str
    age: int
    laps: int


def runner(name: str, **changes: Any) -> dict[str, Any]:
    return {"nickname": name, "email": f"{name}@example.org", "age": "30", "laps": len(name)} | changes


def validated(trial: Trial, model: Any, record: dict[str, Any], crashes: dict[str, str]) -> Any:
    """The model's object, or None if it refuses the record. `crashes` names a mistake by words in its error."""
    if not inherits(model, BaseModel):
        trial.fail("Your answer should be a model: a class with `(BaseModel)` after its name.")

    def validate(record: dict[str, Any]) -> BaseModel:
        return model.model_validate(record)

    outcome = trial.attempt(validate, record)
    if outcome.error and not isinstance(outcome.error, ValidationError):
        trial.name_cause(outcome.error, crashes)
        trial.fail("Your model raised an error that is not a `ValidationError`.")
    return outcome.value


def name_and_born(trial: Trial, card: Any) -> Any:
    return trial.call(lambda: {key: getattr(card, key) for key in ("name", "born") if hasattr(card, key)})


@exercise(
    hints=[
        "Follow the pattern of `Walk`: an `__init__` that stores two values on `self`, and one more method.",
        "The second method starts `def greeting(self, year):`. In it, the name is `self.name`, and the age is "
        "`year - self.born`. An f-string puts them into the text.",
    ],
    mistakes={
        "no_init": "The class takes no arguments, so Python found no `__init__` in it. Check the spelling: two "
        "underscores on each side.",
        "init_arguments": "`__init__` does not take the right number of arguments. It needs `self` first, and then "
        "the name and the year of birth.",
        "not_stored": "The card needs attributes called exactly `name` and `born`. Store each on `self`, as `Walk` "
        "does. A plain variable vanishes when `__init__` ends.",
        "shared": "The first card has the second card's values. Store them on `self`, which is one card, and not on "
        "`Card`, which all cards share.",
        "no_self": "`greeting` takes only one argument, and needs two: `self`, which Python hands over by itself, "
        "and then the year.",
        "age_backwards": "The age is negative. Take the year of birth away from the year of the birthday.",
        "no_f": "The curly brackets are still in the text. Python fills them in only if an `f` stands "
        "before the quotes.",
        "other_text": "The name and the age are right, but the text is not exactly the same. Compare the spaces, the "
        "capitals and the punctuation.",
        "bare_name": "`greeting` uses a name that it does not have. Reach the card's own values through `self`, as in "
        "`self.name`.",
    },
)
def Card(trial: Trial, answer: Any) -> None:
    people = [(name, trial.random.randint(1940, 1989)) for name in trial.random.sample(NAMES, 2)]
    causes = {"takes no arguments": "no_init", "positional argument": "init_arguments"}
    cards = [trial.call(answer, name, born, if_raises=causes) for name, born in people]
    for card, (name, born), year in zip(cards * 2, people * 2, (2031, 2040, 2101, 1991), strict=True):
        trial.situation = f"Two cards were made. This one is Card({name!r}, {born})."
        stored = name_and_born(trial, card)
        if len(stored) < 2:
            trial.mistake("not_stored", f"Of the two, it has: {show(stored)}")
        trial.expect(
            stored,
            {"name": name, "born": born},
            "The card's `name` and `born` are not what it was given.",
            mistakes={"shared": {"name": people[1][0], "born": people[1][1]}},
        )
        if not hasattr(card, "greeting"):
            trial.fail("The card has no method `greeting`. Indent its `def` under the class, level with `__init__`.")

        def greet(year: int, card: Any = card) -> Any:
            return card.greeting(year)

        got = trial.call(greet, year, if_raises={"takes 1 positional argument": "no_self", NameError: "bare_name"})
        wrong = {"age_backwards": f"Happy birthday, {name}! {born - year} today."}
        if isinstance(got, str) and "{" in got:
            wrong["no_f"] = got
        elif isinstance(got, str) and name in got and re.findall(r"-?[\d.]*\d", got) == [str(year - born)]:
            wrong["other_text"] = got
        trial.expect(got, f"Happy birthday, {name}! {year - born} today.", mistakes=wrong)


@exercise(
    hints=[
        "Start from the lesson's `try`, with `model` and `record` in place of `Person` and `faulty`. Collect the "
        "names instead of printing them.",
        'A field\'s name is `problem["loc"][0]`. If nothing is raised, the `except` is skipped, so the function also '
        "needs a `return` for that case.",
    ],
    mistakes={
        "own_model": OWN_MODEL,
        "tuples": '`"loc"` is a tuple, even when it holds a single name. Take its first item with `[0]`.',
        "first_only": "Only the first problem was reported. Go through all of `error.errors()` before you return.",
        "last_only": "Only the last problem was reported. Make the list before the loop, and append to it.",
        "messages": 'Those are the messages. The name of a field is in its problem\'s `"loc"`.',
        "not_caught": "The `ValidationError` got out of your function. Validate inside a `try`, and catch it.",
        "none_when_good": "For a good record your function returned `None`. Return `[]` when nothing was raised.",
        "object_when_good": "For a good record your function returned the model's object. Validate the record "
        "without returning the result, and return `[]` when nothing was raised.",
        "calls_the_model": "A model cannot be called with a whole record. Use its method `model_validate`.",
    },
)
def faulty_fields(trial: Trial, answer: Any) -> None:
    trial.situation = ABOUT_RUNNER
    if "model" in unused_arguments(answer):
        trial.mistake("own_model")
    name, number = trial.random.choice(NAMES), trial.random.choice(["age", "laps"])
    record = runner(name, nickname=None, **{number: "many"})
    causes = {"BaseModel.__init__": "calls_the_model", ValidationError: "not_caught"}
    got = trial.call(answer, Runner, record, if_raises=causes)
    wrong = {
        "tuples": [("nickname",), (number,)],
        "first_only": "nickname" if isinstance(got, str) else ["nickname"],
        "last_only": number if isinstance(got, str) else [number],
        "messages": [
            "Input should be a valid string",
            "Input should be a valid integer, unable to parse string as an integer",
        ],
    }
    trial.expect(got, ["nickname", number], ordered=False, mistakes=wrong)
    trial.expect(trial.call(answer, Runner, {"nickname": name, "age": 30, "laps": 2}), ["email"])
    trial.expect(trial.call(answer, Runner, {}), list(Runner.model_fields), ordered=False)
    got = trial.call(answer, Runner, runner(name))
    if isinstance(got, Runner):
        trial.mistake("object_when_good")
    trial.expect(got, [], mistakes={"none_when_good": None})


@exercise(
    hints=[
        "Write one line for each field. `CarefulPerson` has a line to adapt for each, apart from the number.",
        "`Field` takes several limits at once, with commas between them. `guests` is an `int`, with `ge` and `le`.",
    ],
    mistakes={
        "diet_required": "A booking with no `diet` was refused. `str | None` allows the value `None`, but only a "
        "default lets the field be left out: add `= None`.",
        "any_email": "Text that is not an e-mail address was accepted. The lesson has a narrower type for that.",
        "ends_excluded": "A value that is exactly on a limit was refused. The limits in the table are "
        "themselves allowed: "
        "compare yours with them. `ge` and `le` include their limit, and `gt` and `lt` do not.",
        "other_fields": "The model's fields are not the four in the table. Check their spelling, and that each has a "
        "colon and a type.",
        "other_default": "When `diet` is left out, it should be `None` itself, and not text.",
        "not_required": "A booking was accepted with a field left out. Only `diet` may have a default.",
        "not_whole": "One and a half guests were accepted. The type for whole numbers is `int`.",
        "limit_missing": "A value just outside the limits was accepted. `name` and `guests` each need a lower and an "
        "upper limit: compare yours with the table.",
        "other_kind_of_limit": "A limit does not suit its field. Text takes `min_length` and `max_length`, and a "
        "number takes `ge` and `le`.",
        "none_refused": "A `diet` of `None` was refused. Its type must allow that too: `str | None`.",
    },
)
def Booking(trial: Trial, answer: Any) -> None:
    name = trial.random.choice(NAMES)
    bare = {"name": name, "email": f"{name.lower()}@example.org", "guests": trial.random.randint(1, 3)}
    good = bare | {"diet": "vegan"}
    crashes = {"Unable to apply constraint": "other_kind_of_limit"}
    if inherits(answer, BaseModel) and (fields := sorted(answer.model_fields)) != sorted(good):
        trial.mistake("other_fields", f"Its fields are: {fields}")
    allowed: list[tuple[dict[str, Any], str | None]] = [
        (good, None),
        *[(good | {"name": "A" * length}, "ends_excluded") for length in (1, 40)],
        (good | {"guests": 2}, None),
        *[(good | {"guests": guests}, "ends_excluded") for guests in (0, 4)],
        (bare | {"diet": None}, "none_refused"),
        (bare, "diet_required"),
    ]
    for record, mistake in allowed:
        booking = validated(trial, answer, record, crashes)
        if booking is None and mistake:
            trial.mistake(mistake)
        elif booking is None:
            trial.fail("Your model refused a good booking.")
        else:
            got = booking.model_dump()
            trial.expect(got, {"diet": None} | record, mistakes={"other_default": {"diet": got.get("diet")} | record})

    refused: list[tuple[dict[str, Any], str | None]] = [
        *[(good | {"email": text}, "any_email") for text in ("at home", "@example.org")],
        *[(good | {"name": text}, "limit_missing") for text in ("", "A" * 41)],
        *[(good | {"guests": guests}, "limit_missing") for guests in (-1, 5)],
        (good | {"guests": 1.5}, "not_whole"),
        (good | {"diet": ["nuts"]}, None),
        *[({key: value for key, value in good.items() if key != absent}, "not_required") for absent in bare],
        *[(good | {empty: None}, None) for empty in bare],
    ]
    for record, mistake in refused:
        if validated(trial, answer, record, crashes) is None:
            continue
        if mistake:
            trial.mistake(mistake)
        else:
            trial.fail("Your model accepted this booking, in which one value is of the wrong type.")


@exercise(
    hints=[
        "List the field first, as `phone: str`. Then copy the shape of `not_in_the_future`, with both of its `@` "
        'lines, and name `"phone"` in the first.',
        "Tidy first and test second. `replace` returns new text, so keep it: `value = value.replace(...)`.",
        "After the `+`, the rest is `value[1:]`. Raise `ValueError` unless both parts are right, and end with "
        "`return value`.",
    ],
    mistakes={
        "no_return": "A good number became `None`. Whatever a validator returns is what the model keeps, so it must "
        "return the value.",
        "not_tidied": "The number was tested, but kept with its spaces and hyphens. Return the tidied text.",
        "never_runs": "Any text is accepted just as it came, as if there were no validator. Does yours have its "
        "`@field_validator` line above `@classmethod`? Does it tidy, test and `raise`?",
        "tested_first": "A good number was refused because of its spaces or hyphens. Remove all of both before you "
        "test it. `replace` changes nothing in place: it returns new text.",
        "plus_not_tested": "A number was accepted that does not start with `+`. Both parts of the rule must hold.",
        "digits_not_tested": "A value was accepted whose `+` is not followed by digits alone. Both parts of the rule "
        "must hold.",
        "never_raises": "A bad number was accepted, with another value in its place. Returning `False`, `None`, a "
        "message or an error refuses nothing. A validator must `raise`.",
        "refuses_all": "A good number was refused, although it is already tidy. Try each part of your test "
        "on this number, in a cell of its own. Remember that `+` is not a digit.",
        "empty_text": "Your validator asked for a character that this short text does not have. `startswith` and "
        "slices are safe on any text.",
        "raises_validation_error": "A validator raises a plain `ValueError`. Pydantic makes the `ValidationError`.",
        "not_text_yet": 'With `mode="before"` the value may not be text. Leave that out, and Pydantic makes sure of '
        "the type before your validator runs.",
    },
)
def Contact(trial: Trial, answer: Any) -> None:
    area, line = trial.random.randint(100, 999), trial.random.randint(1000, 9999)
    tidy = f"+1{area}555{line}"
    crashes = {
        "index out of range": "empty_text",
        "ValidationError.__new__": "raises_validation_error",
        "'NoneType' object has no attribute": "not_text_yet",
    }
    if inherits(answer, BaseModel) and (fields := list(answer.model_fields)) != ["phone"]:
        trial.fail("The model should have one field, `phone`, listed with a colon and its type.", f"It has: {fields}")
    untidy = [f"+1 {area} 555 {line}", f"+1-{area}-555-{line}", f" +1 {area}-555 - {line} "]
    for typed, kept in ((tidy, tidy), ("+7", "+7"), *((typed, tidy) for typed in untidy)):
        contact = validated(trial, answer, {"phone": typed}, crashes)
        if contact is None and typed == "+7":
            trial.fail("Your model refused a good number. One digit is enough.")
        elif contact is None:
            trial.mistake("refuses_all" if typed == tidy else "tested_first")
        else:
            wrong = {"no_return": None, "not_tidied": typed}
            if contact.phone == typed != kept and keeps_any_text(answer):
                wrong = {"never_runs": typed}
            trial.expect(contact.phone, kept, mistakes=wrong)
    no_plus = [tidy[1:], f"{area}+{line}", f"x{line}", ""]
    not_digits = [f"+{area}CALLME", f"+x{line}", f"++{line}", f"+1({area}){line}", f"+{area}_{line}", "+", "+ -"]
    for bad in (*no_plus, *not_digits, None):
        if (contact := validated(trial, answer, {"phone": bad}, crashes)) is None:
            continue
        details = f"It was kept as {show(contact.phone)}."
        if bad is None:
            trial.fail("Your model accepted `None`, which is not text.", details)
        elif not isinstance(contact.phone, str) or (bad == tidy[1:] and bad not in contact.phone):
            trial.mistake("never_raises", details)
        else:
            trial.mistake("plus_not_tested" if bad in no_plus else "digits_not_tested", details)


def keeps_any_text(model: Any) -> bool:
    try:
        return bool(model.model_validate({"phone": "no - phone"}).phone == "no - phone")
    except ValidationError:
        return False


@exercise(
    hints=[
        "Start from the lesson's loop with two lists, using `model` in place of `Member`. Get that to run, and "
        "then add the duplicates.",
        "Keep a third list, or a set, of the addresses accepted so far, in small letters. Look in it only once the "
        "record has passed validation.",
        "In the `except`, quarantine the record and `continue` to the next. After it, either quarantine the record as "
        "a duplicate, or accept the object and remember its address.",
    ],
    mistakes={
        "own_model": OWN_MODEL,
        "keeps_dictionaries": "`accepted` holds dictionaries. Keep the object that `model_validate` returns, which "
        "has the converted values.",
        "duplicates_accepted": "The same address was accepted twice. Remember each accepted address, and look there "
        "before you accept another. Use `.lower()` at both of those steps.",
        "duplicate_first": "A record that the model refuses was called a duplicate. Validate it first, and look for "
        "its address only if it is valid.",
        "reads_too_soon": "Your function read the address of a record that has none. Validate the record first, and "
        "take the address from the object.",
        "not_caught": "One bad record ended the whole function. Validate inside a `try`, inside the loop.",
        "swapped": "The two lists are in the wrong order: `accepted` comes first.",
        "record_changed": "A quarantined record is not as it came. Keep the dictionary from `records`, and not the "
        "model's object or a converted copy.",
        "remembers": "A record was called a duplicate of one from an earlier call. Make the collection of addresses "
        "inside the function.",
        "capitals_differ": "An address was accepted again because its capitals differed. Use `.lower()` both when you "
        "remember an address and when you look for it.",
        "refused_counts": "A good second attempt was called a duplicate of one that had been refused. Remember an "
        "address only when you accept its record.",
        "records_vanish": "Some records are in neither list. Accepted and quarantined must add up to what came in.",
        "counted_twice": "The two lists hold more than came in, so a record was handled twice. Once a record is "
        "quarantined, the rest of the loop must not run for it.",
    },
)
def admit(trial: Trial, answer: Any) -> None:
    trial.situation = ABOUT_RUNNER
    if "model" in unused_arguments(answer):
        trial.mistake("own_model")
    first, second, third, fourth = trial.random.sample(NAMES, 4)
    records = [
        runner(first, email=f"{first.lower()}@example.org"),
        runner(second, age="old", laps=None),
        runner(second),
        runner(first, laps=11, email=f"{first.lower()}@example.org"),
        runner(first, laps=12, email=f"{first.upper()}@example.org"),
        {"nickname": third, "age": 41, "laps": 3},
        runner(first, age="young", email=f"{first.lower()}@example.org"),
        runner(fourth),
        runner(third, email=f"{fourth.lower()}@example.org"),
        runner(first, email=f"{first.lower()}@example.net"),
    ]
    outcome = trial.attempt(answer, Runner, copy.deepcopy(records))
    if isinstance(outcome.error, KeyError) and str(outcome.error) == "'email'":
        trial.mistake("reads_too_soon")
    trial.require_no_error(outcome, {ValidationError: "not_caught"})
    accepted, quarantined = two_lists(trial, outcome.value, len(records))

    def objects(*places: int) -> list[Runner]:
        return [Runner.model_validate(records[place]) for place in places]

    kept_twice = [place for place in (4, 8) if objects(place)[0] in accepted]
    wrong = {
        "duplicates_accepted": objects(0, 2, 3, 4, 7, 8, 9),
        "capitals_differ": objects(*sorted([0, 2, 7, 9, *kept_twice])),
        "refused_counts": objects(0, 7, 9),
    }
    if accepted and all(isinstance(member, dict) for member in accepted):
        wrong["keeps_dictionaries"] = accepted
    trial.expect(accepted, objects(0, 2, 7, 9), "`accepted` is not as expected.", mistakes=wrong)
    faults = {1: ["age", "laps"], 3: [], 4: [], 5: ["email"], 6: ["age"], 8: []}
    kept, expected = [entry["record"] for entry in quarantined], [records[place] for place in faults]
    converted = [objects(place)[0] if not fields else records[place] for place, fields in faults.items()]
    if Runner not in map(type, kept):
        converted = [one.model_dump() if isinstance(one, Runner) else one for one in converted]
    trial.expect(kept, expected, "`quarantined` should hold these records.", mistakes={"record_changed": converted})
    for entry, fields in zip(quarantined, faults.values(), strict=False):
        reason = entry["reason"]
        if not fields:
            trial.expect(reason, "duplicate", "That is not the reason for a valid record whose address was accepted.")
        elif not isinstance(reason, str):
            trial.fail("A reason should be text, as `reason_for` gives.", show(entry))
        elif reason == "duplicate":
            trial.mistake("duplicate_first", show(entry))
        elif not all(re.search(rf"\b{field}\b", reason) for field in fields):
            names = " and ".join(f"`{field}`" for field in fields)
            trial.fail(f"This record's reason should name every faulty field: {names}.", show(entry))
    trial.situation += " This is a second call, which should remember nothing of the first."
    again = {"remembers": (objects(), [{"record": records[0], "reason": "duplicate"}])}
    trial.expect(trial.call(answer, Runner, copy.deepcopy(records[:1])), (objects(0), []), mistakes=again)


def two_lists(trial: Trial, got: Any, received: int) -> tuple[list[Any], list[Any]]:
    if not (isinstance(got, tuple | list) and len(got) == 2 and all(isinstance(part, list) for part in got)):
        trial.fail("Your function should return two lists, `accepted` and `quarantined`.", f"Came back: {show(got)}")
    accepted, quarantined = got
    details = f"Accepted: {show(accepted)}\nQuarantined: {show(quarantined)}"
    if {*map(type, accepted)} == {dict} and {*map(type, quarantined)} == {Runner}:
        trial.mistake("swapped", details)
    if not all(isinstance(entry, dict) and set(entry) == {"record", "reason"} for entry in quarantined):
        trial.fail('Each item of `quarantined` should be a dictionary with the keys "record" and "reason".', details)
    if len(accepted) + len(quarantined) != received:
        trial.mistake("records_vanish" if len(accepted) + len(quarantined) < received else "counted_twice", details)
    return accepted, quarantined
