"""Checks and hints for lesson 03, Validate with Pydantic."""

import copy
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from etl_workbook.checks import LessonParameters, Trial, exercise, inherits, show

NAMES = ["Amara", "Bruno", "Chen", "Dina", "Emil", "Farah", "Goran", "Hana", "Idris", "Juno"]
ABOUT_RUNNER = "The model, Runner, needs `nickname` and `email` as text, and `age` and `laps` as whole numbers."
OWN_MODEL = "Your function did not use the model that it was given. Call `model.model_validate`, with its argument."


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
        "no_init": "The class would not take a name and a year. It needs `def __init__(self, name, born):`, with two "
        "underscores on each side and `self` first.",
        "not_stored": "The card needs attributes called exactly `name` and `born`. Store each on the object, in "
        "`__init__`: `self.name = name`, and the same for `born`. A plain variable vanishes when `__init__` ends.",
        "shared": "The first card has the second card's values. Store them on `self`, which is one card, and not on "
        "`Card`, which all cards share.",
        "no_self": "Python hands a method its object as the first argument, and `greeting` has no place for it. "
        "Write `def greeting(self, year):`.",
        "bare_name": "`greeting` uses a name that it does not have. Reach the card's own values through `self`, as in "
        "`self.name`.",
    },
)
def Card(trial: Trial, answer: Any) -> None:
    people = [(name, trial.random.randint(1940, 1989)) for name in trial.random.sample(NAMES, 2)]
    cards = [trial.call(answer, name, born, if_raises={TypeError: "no_init"}) for name, born in people]
    for card, (name, born), year in zip(cards, people, (2031, 2040), strict=True):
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

        got = trial.call(greet, year, if_raises={"positional argument": "no_self", NameError: "bare_name"})
        trial.expect(got, f"Happy birthday, {name}! {year - born} today.")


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
        "none_when_good": "For a good record your function returned `None`. Return `[]` when nothing was raised.",
        "calls_the_model": "A model cannot be called with a whole record. Use `model.model_validate(record)`.",
    },
)
def faulty_fields(trial: Trial, answer: Any) -> None:
    trial.situation = ABOUT_RUNNER
    name, number = trial.random.choice(NAMES), trial.random.choice(["age", "laps"])
    record = runner(name, nickname=None, **{number: "many"})
    got = trial.call(answer, Runner, record, if_raises={"BaseModel.__init__": "calls_the_model"})
    if isinstance(got, list) and "firstname" in got:
        trial.mistake("own_model", f"Came back: {show(got)}")
    wrong = {"tuples": [("nickname",), (number,)], "first_only": ["nickname"]}
    trial.expect(got, ["nickname", number], ordered=False, mistakes=wrong)
    trial.expect(trial.call(answer, Runner, {"nickname": name, "age": 30, "laps": 2}), ["email"])
    trial.expect(trial.call(answer, Runner, runner(name)), [], mistakes={"none_when_good": None})


@exercise(
    hints=[
        "Write one line for each field. `CarefulPerson` has a line to adapt for each, apart from the number.",
        "`Field` takes several limits at once, with commas between them. `guests` is an `int`, with `ge` and `le`.",
    ],
    mistakes={
        "diet_required": "A booking with no `diet` was refused. `str | None` allows the value `None`, but only a "
        "default lets the field be left out: add `= None`.",
        "any_email": "Any text passes as an e-mail address. Give that field the type `EmailStr`.",
        "ends_excluded": "0 and 4 guests are both allowed. Use `ge` and `le`, which include the limit itself.",
        "limit_missing": "A value outside the limits was accepted. `name` and `guests` each need a `Field` with a "
        "lower and an upper limit.",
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
    allowed: list[tuple[dict[str, Any], str | None]] = [
        *[(good | change, None) for change in ({}, {"name": "A"}, {"name": "A" * 40})],
        *[(good | {"guests": guests}, "ends_excluded") for guests in (0, 4)],
        (bare | {"diet": None}, "none_refused"),
        (bare, "diet_required"),
    ]
    for record, mistake in allowed:
        booking = validated(trial, answer, record, crashes)
        if booking is None and mistake:
            trial.mistake(mistake)
        if booking is None:
            trial.fail("Your model refused a good booking.")
        trial.expect(booking.model_dump(), {"diet": None} | record)

    refused: list[tuple[dict[str, Any], str | None]] = [
        (good | {"email": "at home"}, "any_email"),
        *[(good | {"name": text}, "limit_missing") for text in ("", "A" * 41)],
        *[(good | {"guests": guests}, "limit_missing") for guests in (-1, 5)],
        (good | {"guests": 1.5}, None),
        (good | {"diet": ["nuts"]}, None),
        *[({key: value for key, value in good.items() if key != absent}, None) for absent in bare],
    ]
    for record, mistake in refused:
        if validated(trial, answer, record, crashes) is not None:
            if mistake:
                trial.mistake(mistake)
            trial.fail("Your model accepted this booking. Look for a value of the wrong type, or a field left out.")


@exercise(
    hints=[
        "List the field first, as `phone: str`. Then copy the shape of `not_in_the_future`, with both of its `@` "
        'lines, and name `"phone"` in the first.',
        "Tidy first and test second. `replace` returns new text, so keep it: `value = value.replace(...)`.",
        "After the `+`, the rest is `value[1:]`. Raise `ValueError` unless both parts are right, and end with "
        "`return value`.",
    ],
    mistakes={
        "no_return": "A good number became `None`. Whatever a validator returns is what the model keeps, so end it "
        "with `return value`.",
        "not_tidied": "The number was kept with its spaces and hyphens. Check that the validator has its "
        "`@field_validator` line, above `@classmethod`, and that it returns the text that `replace` gave back.",
        "tested_first": "A good number was refused because of its spaces or hyphens. Remove both before you test it.",
        "never_raises": "A bad number was accepted, with another value in its place. Returning `False`, `None` or an "
        "error refuses nothing: `raise ValueError(...)`.",
        "plus_is_no_digit": "A good number was refused. Remember that `+` is not a digit: test only what comes after "
        "it, `value[1:]`.",
        "empty_text": "Empty text has no `[0]`, so your validator crashed. `startswith` is safe on any text.",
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
        "ValidationError": "raises_validation_error",
        "'NoneType' object": "not_text_yet",
    }
    for typed, kept in ((tidy, tidy), ("+7", "+7"), (f" +1 {area}-555-{line}", tidy)):
        contact = validated(trial, answer, {"phone": typed}, crashes)
        if contact is None and typed != kept:
            trial.mistake("tested_first")
        if contact is None and typed == tidy:
            trial.mistake("plus_is_no_digit")
        if contact is None:
            trial.fail("Your model refused a good number.")
        trial.expect(contact.phone, kept, mistakes={"no_return": None, "not_tidied": typed})
    for bad in (tidy[1:], f"+{area}CALLME", f"{area}+{line}", f"++{line}", f"+1({area}){line}", "+", "", None):
        if (contact := validated(trial, answer, {"phone": bad}, crashes)) is not None:
            details = f"It was kept as {contact.phone!r}."
            if bad and not (contact.phone and isinstance(contact.phone, str)):
                trial.mistake("never_raises", details)
            trial.fail("Your model accepted a value that is not a `+` followed by digits.", details)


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
        "capitals_differ": "An address was accepted again because its capitals differed. Use `.lower()` both when you "
        "remember an address and when you look for it.",
        "refused_counts": "A good second attempt was called a duplicate of one that had been refused. Remember an "
        "address only when you accept its record.",
        "records_vanish": "Some records are in neither list. Accepted and quarantined must add up to what came in.",
        "counted_twice": "The two lists hold more than came in. After you quarantine a record, `continue` to the "
        "next, or the rest of the loop handles it again.",
    },
)
def admit(trial: Trial, answer: Any) -> None:
    trial.situation = ABOUT_RUNNER
    first, second, third, fourth = trial.random.sample(NAMES, 4)
    records = [
        runner(first),
        runner(second, age="old", laps=None),
        runner(second),
        runner(first, laps=11),
        runner(first, laps=12, email=f"{first.upper()}@example.org"),
        {"nickname": third, "age": 41, "laps": 3},
        runner(first, age="young"),
        runner(fourth),
    ]
    got = trial.call(answer, Runner, copy.deepcopy(records))
    if not (isinstance(got, tuple | list) and len(got) == 2 and all(isinstance(part, list) for part in got)):
        trial.fail(
            "Your function should end with `return accepted, quarantined`, two lists.", f"Came back: {show(got)}"
        )
    accepted, quarantined = got
    details = f"Accepted: {show(accepted)}\nQuarantined: {show(quarantined)}"
    if not all(isinstance(entry, dict) and set(entry) == {"record", "reason"} for entry in quarantined):
        trial.fail('Each item of `quarantined` should be a dictionary with the keys "record" and "reason".', details)
    if any("firstname" in str(entry["reason"]) for entry in quarantined):
        trial.mistake("own_model", details)
    if any(isinstance(member, dict) for member in accepted):
        trial.mistake("keeps_dictionaries", details)
    if len(accepted) + len(quarantined) < len(records):
        trial.mistake("records_vanish", details)
    if len(accepted) + len(quarantined) > len(records):
        trial.mistake("counted_twice", details)

    def objects(*places: int) -> list[Runner]:
        return [Runner.model_validate(records[place]) for place in places]

    wrong = {
        "duplicates_accepted": objects(0, 2, 3, 4, 7),
        "capitals_differ": objects(0, 2, 4, 7),
        "refused_counts": objects(0, 7),
    }
    trial.expect(accepted, objects(0, 2, 7), "`accepted` is not as expected.", mistakes=wrong)
    reasons = {1: ["age", "laps"], 3: ["duplicate"], 4: ["duplicate"], 5: ["email"], 6: ["age"]}
    kept = [entry["record"] for entry in quarantined]
    trial.expect(kept, [records[place] for place in reasons], "`quarantined` should hold these records as they came.")
    for entry, words in zip(quarantined, reasons.values(), strict=True):
        if not all(word in str(entry["reason"]) for word in words):
            trial.fail(
                f"This record's reason should mention {' and '.join(f'`{word}`' for word in words)}.", show(entry)
            )
    trial.situation += " This is a second call, which should remember nothing of the first."
    trial.expect(trial.call(answer, Runner, records[:1]), (objects(0), []))
