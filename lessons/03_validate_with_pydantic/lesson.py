# %% [markdown]
# # 03 · Validate with Pydantic
#
# A walking club e-mails each member a card on their birthday. The members typed in their own details, and the secretary knows that a few of them typed nonsense. She cannot read every record. **Which records can she trust, and what should happen to the rest?**
#
# Testing each record against rules before you accept it is called **validating** it. Lesson 01 made sure that an answer as a whole was real. This lesson looks inside, one record at a time. By the end you can:
#
# - read and write a small Python class,
# - describe a good record as a Pydantic model,
# - add a rule of your own where the built-in ones let nonsense through,
# - set bad records aside with their reasons, and lose none.
#
# **Builds on** `try` and `raise` from [lesson 01](01_extract_from_an_api.ipynb), and a little pandas from [lesson 02](02_transform_with_pandas.ipynb). You need never have written a class. **Takes** two sittings, of about 40 and 50 minutes with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service, which sends no bad records
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
quantity = 200  # how many people, from 20 to 1000
bad_percent = 10  # how many in a hundred the practice API spoils, from 0 to 50
seed = 1  # the same seed always gives the same people

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("03")

# %% [markdown]
# ## The members
#
# Our members come from Faker API, which makes up people for testing. The real service sends only well-formed records, which would teach us little. **The bad records are the practice API's own addition**, and `_bad` is its own parameter. This API wraps its records in a dictionary, under the key `data`.

# %%
import requests

params = {"_quantity": quantity, "_seed": seed, "_bad": bad_percent}
response = requests.get(lesson.url("persons"), params=params, timeout=10)
response.raise_for_status()
records = response.json()["data"]
records[0]

# %% [markdown]
# That one looks fine. JSON has no type for dates, so the birthday is text, with the year first. The secretary's first request is a simple one: in what year was the average member born? The first four characters of a birthday are the year.
#
# **Predict:** some of these records are bad. Will this cell raise an error?

# %%
years = [int(record["birthday"][:4]) for record in records]
round(sum(years) / len(years))

# %% [markdown]
# No error, and a perfectly believable year. Remember it, because we will work it out again at the end. An average hides what went into it, so look at the two ends as well.

# %%
min(years), max(years)

# %% [markdown]
# The club has members who were born in the year 0, and others who will be born in 2999. We could add an `if` for that, and one for a missing surname, and one for a bad e-mail address, until the real work is buried. It is better to describe a good record once, in one place. In Python, that place is a class.
#
# ## A class in five minutes
#
# You already use classes. `date` is one. Calling it makes an **object**, one particular date. The object has **attributes**, values that you reach with a dot, and **methods**, functions that you reach with a dot and call.

# %%
from datetime import date

day = date(1990, 5, 17)
day.year, day.isoformat()

# %% [markdown]
# A **class** is the pattern from which such objects are made, and you can write your own. Its methods are functions indented under it. The one called `__init__`, with two underscores on each side, runs when an object is made. `self` is the object itself, so `self.name = name` stores the name on it as an attribute.


# %%
class Walk:
    def __init__(self, name, kilometres):
        self.name = name
        self.kilometres = kilometres

    def hours(self):
        return self.kilometres / 4


# %% [markdown]
# Every method has `self` as its first argument, but you never pass it: Python hands over whichever object stands before the dot. That is how one method gives a different answer for each walk.

# %%
short_walk = Walk("River path", 6)
long_walk = Walk("Three peaks", 38)
short_walk.name, short_walk.hours(), long_walk.hours()

# %% [markdown]
# ### Exercise 3.1: a birthday card
#
# Write the class `Card`. `Card("Ada", 1990)` makes a card with two attributes, `name` and `born`, the year of birth. Its method `greeting(year)` returns the card's text for the birthday in that year. So `Card("Ada", 1990).greeting(2026)` returns exactly:
#
# ```text
# Happy birthday, Ada! 36 today.
# ```


# %% exercise="Card"
class Card:
    ### BEGIN SOLUTION
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.born} today."

    ### END SOLUTION


# %%
lesson.check("Card")

# %% [markdown]
# ## A class that checks its values
#
# Our `Walk` would accept `"far"` as its kilometres, and fail only later. **Pydantic** is a library for classes that refuse a bad value at once. `class Person(BaseModel)` means "start with all that Pydantic's `BaseModel` can do", which includes an `__init__`. We only list the fields, each with a colon and its type. Such a class is called a **model**.

# %%
from pydantic import BaseModel


class Person(BaseModel):
    firstname: str
    lastname: str
    email: str
    birthday: date


# %% [markdown]
# `model_validate` makes an object from a record. Compare the result with the record above. The fields that we did not list have been left out, and the birthday is no longer text. Pydantic **converts** a value to the type that you asked for, if it can.

# %%
ada = {"firstname": "Ada", "lastname": "Okafor", "email": "ada@example.org", "birthday": "1990-05-17", "phone": "+123"}
person = Person.model_validate(ada)
person

# %% [markdown]
# So `person.birthday` is a real date, which knows its own year, with no cutting up of text. When you need a dictionary again, perhaps to make a DataFrame, `model_dump` gives one.

# %%
print(person.birthday.year)
person.model_dump()

# %% [markdown]
# Now a record with two faults: it has no surname, and February has no thirtieth day.
#
# **Predict:** Python usually stops at the first error. Will we hear about one fault, or both?

# %%
faulty = {"firstname": "Bo", "email": "bo@example.org", "birthday": "1990-02-30"}
with lesson.expect_error():
    Person.model_validate(faulty)

# %% [markdown]
# Both, in one `ValidationError`. Each problem has the field's name on a line, and under it what is wrong and the value that came in. You can ignore the links.
#
# A program can read the same report. Catch the exception, and its `errors()` method gives a list with a dictionary for each problem. `"loc"` is the location: a **tuple**, which is like a list in round brackets, that starts with the field's name. `"msg"` is the message.

# %%
from pydantic import ValidationError

try:
    Person.model_validate(faulty)
except ValidationError as error:
    for problem in error.errors():
        print(problem["loc"], problem["msg"])

# %% [markdown]
# ### Exercise 3.2: which boxes to mark in red
#
# The club's web form should mark each box that was filled in wrongly. Write `faulty_fields(model, record)`. It validates `record` with `model`, and returns a list of the **names** of the fields that have a problem, in any order. For a good record it returns `[]`.
#
# A class can be passed to a function like any other value: `faulty_fields(Person, faulty)` should give `["lastname", "birthday"]`.


# %% exercise="faulty_fields"
def faulty_fields(model, record):
    ### BEGIN SOLUTION
    try:
        model.model_validate(record)
    except ValidationError as error:
        return [problem["loc"][0] for problem in error.errors()]
    return []
    ### END SOLUTION


# %%
lesson.check("faulty_fields")

# %% [markdown]
# ### The right type is not enough
#
# We will be trying many small variations, so here is a helper. Between two dictionaries, `|` combines them, so `ada | changes` is a copy of Ada's good record with some fields changed. The helper prints what the model made of it, or why it refused.


# %%
def try_out(model, changes):
    try:
        print("Accepted:", model.model_validate(ada | changes))
    except ValidationError as error:
        for problem in error.errors():
            print("Refused:", problem["loc"][0], "-", problem["msg"])


# %% [markdown]
# **Predict:** does `Person` accept an empty surname, and the e-mail address `nope`?

# %%
try_out(Person, {"lastname": "", "email": "nope"})

# %% [markdown]
# It does. We asked for text, and both are text. A model knows only what you tell it, and there are three ways to tell it more:
#
# - A narrower type. `EmailStr` is text in the form of an e-mail address.
# - `Field`, which adds limits: `min_length` and `max_length` for text, and `ge` and `le` for numbers ("greater or equal", "less or equal").
# - A default, which lets a field be left out. `str | None = None` means "text or `None`, and `None` if it is absent".

# %%
from pydantic import EmailStr, Field


class CarefulPerson(BaseModel):
    firstname: str = Field(min_length=1)
    lastname: str = Field(min_length=1)
    email: EmailStr
    birthday: date
    website: str | None = None


# %%
try_out(CarefulPerson, {"lastname": "", "email": "nope"})

# %% [markdown]
# Both are now refused, in words that the secretary could act on. Ada has no website, and that raised no complaint. Be strict only about what the job needs: a member should not lose her card because she has no web page.
#
# ### Exercise 3.3: booking the annual dinner
#
# Write the model `Booking`, with these four fields. Only `diet` may be left out.
#
# | Field | Holds |
# |---|---|
# | `name` | Text of 1 to 40 characters |
# | `email` | An e-mail address |
# | `guests` | A whole number from 0 to 4 |
# | `diet` | Text or `None`. It is `None` if left out |


# %% exercise="Booking"
class Booking(BaseModel):
    ### BEGIN SOLUTION
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(ge=0, le=4)
    diet: str | None = None
    ### END SOLUTION


# %%
lesson.check("Booking")

# %% [markdown]
# ---
#
# **This is a good place for a break.** Save the notebook. When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("03")

# %% [markdown]
# ## The birthday "2000"
#
# One member typed only her year of birth.
#
# **Predict:** does `"2000"` become the first of January 2000, or is it refused?

# %%
try_out(CarefulPerson, {"birthday": "2000"})

# %% [markdown]
# Refused, which is right, but for a puzzling reason. Who said anything about a time? Computers often store a moment as a count of seconds since the start of 1970, called **Unix time**, and Pydantic reads any number that way. We can ask Python what it saw.

# %%
from datetime import UTC, datetime

print(datetime.fromtimestamp(2000, UTC))

# %% [markdown]
# Two thousand seconds into 1970 is 33 minutes past midnight, and Pydantic refused only because that is not a whole day. We were saved by luck. Another member, who preferred not to say, typed a zero.
#
# **Predict:** what becomes of the birthday `"0"`? And of one in the year 2999?

# %%
try_out(CarefulPerson, {"birthday": "0"})
try_out(CarefulPerson, {"birthday": "2999-01-01"})

# %% [markdown]
# Both are accepted, and the first is worse than it was. Anyone could see that `"0"` was nonsense, but 1 January 1970 looks like a birthday, and he will get a card every New Year's Day.
#
# For a rule of your own, write a **validator**: a method that is handed one field's value. It must either **return** the value to keep, or **raise** `ValueError`. The simpler rule comes first. With `CarefulPerson` in its brackets, the new class starts with all of that model's fields.

# %%
from pydantic import field_validator


class BornPerson(CarefulPerson):
    @field_validator("birthday")
    @classmethod
    def not_in_the_future(cls, value):
        if value > date.today():
            raise ValueError("should not be in the future")
        return value


# %% [markdown]
# A line that starts with `@` is a **decorator**, a label on the function below it. `@field_validator` names the field to check, and Pydantic then calls the method for you. `@classmethod` and `cls`, in place of `self`, are there because the object does not exist yet. Copy both lines, in that order.

# %%
try_out(BornPerson, {"birthday": "2999-01-01"})
try_out(BornPerson, {"birthday": "0"})

# %% [markdown]
# The year 2999 is refused, in our own words. But `"0"` still gets in, because a validator runs after the conversion, and ours was handed a valid day in 1970.
#
# With `mode="before"`, a validator sees the value as it arrived, which may be of any type. So we do the converting ourselves, with `date.fromisoformat`, which knows nothing of Unix time. (`from None` says that our error replaces the one we caught.)
#
# ![A value passes a before validator, then Pydantic's conversion, then an ordinary validator. Only the first sees the text "0". The last would see 1 January 1970.](figures/validators.svg)


# %%
class Member(BornPerson):
    @field_validator("birthday", mode="before")
    @classmethod
    def written_in_full(cls, value):
        try:
            return date.fromisoformat(str(value))
        except ValueError:
            raise ValueError("should be a real date, written as YYYY-MM-DD") from None


# %% [markdown]
# `Member` starts from `BornPerson`, so it has both rules. Here it meets a real birthday and all three bad ones.

# %%
for birthday in ["1990-05-17", "2000", "0", "2999-01-01"]:
    try_out(Member, {"birthday": birthday})

# %% [markdown]
# The real birthday passes, and each of the others gets a reason that a person can read. Try a validator on good values as well as bad ones. If you forget its `return`, it still refuses what it should, but every good value quietly becomes `None`.
#
# ### Exercise 3.4: a number to call
#
# Because a validator returns the value to keep, it can tidy as well as refuse. Write the model `Contact`, with one field, `phone`, which is text:
#
# - Spaces and hyphens are removed, so `"+44 20-7946 0000"` is kept as `"+442079460000"`.
# - What is left must be a `+` followed by one or more digits, and nothing else. Any other value gets a `ValidationError`.
#
# Three methods of text will help: `text.replace("a", "")` removes every `a`, `text.startswith("a")` tests the start, and `text.isdigit()` is true if there are only digits. `text[1:]` is the text without its first character. `try_out(Contact, {"phone": "12"})` tries your model.


# %% exercise="Contact"
class Contact(BaseModel):
    ### BEGIN SOLUTION
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy_phone(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value[1:].isdigit()):
            raise ValueError("should be a + followed by digits")
        return value

    ### END SOLUTION


# %%
lesson.check("Contact")

# %% [markdown]
# ## What to do with a bad record
#
# We have our rules. Now we apply them to the whole club, in the obvious way.
#
# **Predict:** nine records in ten are good. How many members will get through?

# %%
members = []
with lesson.expect_error():
    for record in records:
        members.append(Member.model_validate(record))
len(members)

# %% [markdown]
# Only those who stood before the first bad record. Because of one person's mistake, nearly nobody gets a card. The tempting fix is to catch the error and `continue` with the next record.

# %%
members = []
for record in records:
    try:
        members.append(Member.model_validate(record))
    except ValidationError:
        continue
len(members)

# %% [markdown]
# That runs, but twenty people have vanished, and nobody can say who or why. If the API renamed `email` tomorrow, it would throw away the whole club, also with no error.
#
# The better way is a **quarantine**: a place where each bad record is kept as it arrived, beside the reason.
#
# ![200 records meet the model. 180 are accepted, and 20 go to quarantine with their reasons. The two numbers add up to what was received.](figures/quarantine.svg)
#
# First we need the reason as one line of text. `"; ".join` makes one text from a list of them, with a semicolon between them.


# %%
def reason_for(error):
    texts = []
    for problem in error.errors():
        field, message = problem["loc"][0], problem["msg"]
        texts.append(f"{field}: {message}")
    return "; ".join(texts)


# %% [markdown]
# Now every record goes into one of two lists. That gives us a sum to check on every run: the accepted and the quarantined must add up to what we received.

# %%
members, quarantine = [], []
for record in records:
    try:
        members.append(Member.model_validate(record))
    except ValidationError as error:
        quarantine.append({"record": record, "reason": reason_for(error)})

print(f"{len(records)} received = {len(members)} accepted + {len(quarantine)} quarantined")

# %% [markdown]
# Nobody is lost. Both lists belong in the database, loaded as in [lesson 00](00_start_here.ipynb). A bad record fits no tidy set of columns, so `json.dumps` turns each into JSON text, which fits in one.

# %%
import json

import pandas as pd

good = pd.DataFrame([member.model_dump() for member in members])
bad = pd.DataFrame(quarantine, columns=["record", "reason"])
bad["record"] = [json.dumps(entry["record"]) for entry in quarantine]
good.to_sql("members", lesson.engine, if_exists="replace", index=False)
bad.to_sql("members_quarantine", lesson.engine, if_exists="replace", index=False)

# %% [markdown]
# `to_sql` answers with the number of rows that it wrote, here the twenty bad ones. A quarantine is useful only if somebody reads it. Start by counting the reasons, because that tells you what to fix first. `GROUP BY` is SQL for lesson 02's `groupby`: it gives one row for each reason, and `count(*)` counts the rows that have it.

# %%
query = "SELECT reason, count(*) AS records FROM members_quarantine GROUP BY reason ORDER BY records DESC, reason"
reasons = pd.read_sql(query, lesson.engine)
reasons

# %% [markdown]
# Six reasons cover all twenty. The longer ones are cut short in the table, so here they are in a chart. You need not study the drawing code.

# %%
from textwrap import fill

from matplotlib import pyplot, ticker

is_birthday = [reason.startswith("birthday") for reason in reasons["reason"]]
labels = [fill(reason.replace("Value error, ", ""), 45) for reason in reasons["reason"]]
figure, axes = pyplot.subplots()
bars = axes.barh(labels, reasons["records"], color=["C0" if yes else "lightgrey" for yes in is_birthday])
axes.bar_label(bars, padding=3)
axes.invert_yaxis()
axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
axes.set_xlabel("Records in quarantine")
finding = f"Birthdays put {reasons['records'][is_birthday].sum()} of the {len(quarantine)} records in quarantine"
axes.set_title(finding)
lesson.show(figure, alt=f"Bars for {len(reasons)} reasons for refusing a record. {finding}.")

# %% [markdown]
# Half of the trouble is birthdays, so a date picker on the club's form would be the best fix. And now we can answer the secretary's first request again, from records that we trust.

# %%
true_years = [member.birthday.year for member in members]
print("From every record: ", round(sum(years) / len(years)))
print("From the good ones:", round(sum(true_years) / len(true_years)))

# %% [markdown]
# The first answer was wrong by three years, and nothing about it looked wrong. Validation has its limits too. A member who typed 1987 for 1978 passes every rule: a model proves that a record is possible, not that it is true.
#
# ### Exercise 3.5: one card each
#
# Some people filled in the form twice. No model can notice that, because it sees one record at a time. Write `admit(model, records)`, for any model that has an `email` field. It returns two lists, each in the order of `records`, with `return accepted, quarantined`:
#
# - `accepted` holds the model's **objects** for the good records.
# - `quarantined` holds `{"record": ..., "reason": ...}` for each of the others, with the record exactly as it came.
#
# A record that the model refuses has a reason that names every faulty field, as `reason_for` does. A valid record whose e-mail address has already been **accepted** has the reason `"duplicate"`. Addresses that differ only in capital letters are the same, and `text.lower()` helps with that. Somebody whose first attempt was refused may still get in with a second.
#
# Allow a quarter of an hour. `admit(Member, [ada, faulty, ada])` should accept one and quarantine two.


# %% exercise="admit"
def admit(model, records):
    ### BEGIN SOLUTION
    accepted, quarantined, seen = [], [], set()
    for record in records:
        try:
            member = model.model_validate(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        if member.email.lower() in seen:
            quarantined.append({"record": record, "reason": "duplicate"})
        else:
            seen.add(member.email.lower())
            accepted.append(member)
    return accepted, quarantined
    ### END SOLUTION


# %%
lesson.check("admit")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The extras below take ten minutes, and the recap follows them.
#
# ## Extra: a model inside a model
#
# Each record's `address` is a dictionary of its own. A model is a type, so it can be the type of another model's field, and Pydantic then validates both levels. The postcode is `str`, to keep any first zero, as in lesson 02.


# %%
class Address(BaseModel):
    city: str
    zipcode: str


class PostalMember(Member):
    address: Address


# %%
home = {"city": "Boston", "zipcode": "02115"}
PostalMember.model_validate(ada | {"address": home}).address.zipcode

# %% [markdown]
# This is why `"loc"` is a tuple. For a problem in a nested model it holds the whole path, from the outside in.

# %%
try:
    PostalMember.model_validate(ada | {"address": {"city": "Boston"}})
except ValidationError as error:
    print(error.errors()[0]["loc"])

# %% [markdown]
# ## Extra: their names and yours
#
# You need not keep an API's spelling. An **alias** is the name that a field has in the incoming record. `AliasChoices` allows several, which helps when a source changes: Faker API once misspelt `country_code` as `county_code`, and files saved back then still do.

# %%
from pydantic import AliasChoices


class Place(BaseModel):
    postcode: str = Field(validation_alias="zipcode")
    country: str = Field(validation_alias=AliasChoices("country_code", "county_code"))


# %% [markdown]
# An old record and a new one now come out alike, under our names. The model has done lesson 02's choosing and renaming as well as its own checking.

# %%
print(Place.model_validate({"zipcode": "02115", "county_code": "US"}))
print(Place.model_validate({"zipcode": "02115", "country_code": "US"}))

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `takes 1 positional argument but 2 were given` | A method has no `self`, or a model was called as `Person(record)` | Add `self`, or use `Person.model_validate(record)` |
# | `Field required` | The record has no such key | Compare the spelling, or give the field a default. Allowing `None` is not a default |
# | `'Person' object is not subscriptable` | An object is not a dictionary | `person.email`, not `person["email"]` |
# | `A non-annotated attribute was detected` | You wrote `name = str` | Use a colon: `name: str` |
# | `Decorators defined with incorrect fields` | A validator names a field that the model lacks | Check the spelling in `@field_validator` |
# | A good value becomes `None` | The validator has no `return` | End it with `return value` |
# | A warning about `@validator` or `.dict()` | The code was written for Pydantic 1 | `@field_validator` and `.model_dump()` |
#
# ## Recap
#
# 1. A **class** is a pattern for objects, and a **model** is a class that checks its values.
# 2. Types convert, and **`Field`** adds limits. Try odd values on them, because a conversion can make nonsense look true.
# 3. A **validator** returns the value to keep, or raises `ValueError`.
# 4. Bad records go to a **quarantine** with their reasons. Received equals accepted plus quarantined.
#
# **An interview question.** One record in a nightly load of 10,000 fails validation. Should the job stop? What if 9,000 fail?
#
# <details><summary>One good answer</summary>
#
# For one, usually not: I would quarantine it with its reason, load the rest and report the counts. The exception is data that must be complete to mean anything, such as a day's accounts. If 9,000 fail, the likely cause is that the source has changed or that my rules are wrong, and loading the remainder would replace a good table with a tenth of one. So I would set a limit on the share that may fail, and above it stop before the load.
#
# </details>
#
# **Next:** you can now extract, transform and validate in a notebook. [Lesson 04](04_track_the_iss.ipynb) writes a pipeline as a script, and follows the International Space Station with it.
