# %% Card: right
class Card:
    def __init__(self, who, when):
        self.name, self.born = who, when

    def greeting(self, year):
        return "Happy birthday, " + self.name + "! " + str(year - self.born) + " today."


# %% Card: no_init
class Card:
    def _init_(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.born} today."


# %% Card: not_stored
class Card:
    def __init__(self, name, born):
        self.name = name
        year_born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.born} today."


# %% Card: no_self
class Card:
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(year):
        return f"Happy birthday, {self.name}! {year - self.born} today."


# %% Card: bare_name
class Card:
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - born} today."


# %% Card: wrong
class Card:
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {2026 - self.born} today."


# %% faulty_fields: right
def faulty_fields(model, record):
    names = []
    try:
        model(**record)
    except ValidationError as error:
        for problem in error.errors():
            names.append(problem["loc"][-1])
    return sorted(names)


# %% faulty_fields: own_model
def faulty_fields(model, record):
    try:
        Person.model_validate(record)
    except ValidationError as error:
        return [problem["loc"][0] for problem in error.errors()]
    return []


# %% faulty_fields: tuples
def faulty_fields(model, record):
    try:
        model.model_validate(record)
    except ValidationError as error:
        return [problem["loc"] for problem in error.errors()]
    return []


# %% faulty_fields: first_only
def faulty_fields(model, record):
    try:
        model.model_validate(record)
    except ValidationError as error:
        return [problem["loc"][0] for problem in error.errors()[:1]]
    return []


# %% faulty_fields: none_when_good
def faulty_fields(model, record):
    try:
        model.model_validate(record)
    except ValidationError as error:
        return [problem["loc"][0] for problem in error.errors()]


# %% Booking: right
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(gt=-1, lt=5)
    diet: str | None = Field(default=None)


# %% Booking: diet_required
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(ge=0, le=4)
    diet: str | None


# %% Booking: any_email
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: str
    guests: int = Field(ge=0, le=4)
    diet: str | None = None


# %% Booking: ends_excluded
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(ge=0, lt=4)
    diet: str | None = None


# %% Booking: limit_missing
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(le=4)
    diet: str | None = None


# %% Booking: not_whole
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: float = Field(ge=0, le=4)
    diet: str | None = None


# %% Contact: right
class Contact(BaseModel):
    phone: str = Field(pattern=r"^\+\d+$")

    @field_validator("phone", mode="before")
    @classmethod
    def tidy(cls, value):
        return "".join(character for character in str(value) if character not in " -")


# %% Contact: no_return
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        tidied = value.replace(" ", "").replace("-", "")
        if not (tidied.startswith("+") and tidied[1:].isdigit()):
            raise ValueError("should be a + followed by digits")


# %% Contact: not_tidied
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        tidied = value.replace(" ", "").replace("-", "")
        if not (tidied.startswith("+") and tidied[1:].isdigit()):
            raise ValueError("should be a + followed by digits")
        return value


# %% Contact: tested_first
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        tidied = value.replace(" ", "").replace("-", "")
        if not (tidied.startswith("+") and value[1:].isdigit()):
            raise ValueError("should be a + followed by digits")
        return tidied


# %% Contact: never_raises
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        tidied = value.replace(" ", "").replace("-", "")
        if not (tidied.startswith("+") and tidied[1:].isdigit()):
            return False
        return tidied


# %% Contact: digits_not_tested
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        tidied = value.replace(" ", "").replace("-", "")
        if not (tidied.startswith("+")):
            raise ValueError("should be a + followed by digits")
        return tidied


# %% admit: right
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email.lower() in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                seen.append(member.email.lower())
                accepted.append(member)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: own_model
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = Member.model_validate(record)
            if member.email.lower() in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                seen.append(member.email.lower())
                accepted.append(member)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: keeps_dictionaries
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email.lower() in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                seen.append(member.email.lower())
                accepted.append(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: duplicates_accepted
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email.lower() in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                accepted.append(member)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: capitals_differ
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                seen.append(member.email)
                accepted.append(member)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: refused_counts
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email.lower() in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                seen.append(member.email.lower())
                accepted.append(member)
        except ValidationError as error:
            seen.append(record.get("email", "").lower())
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: records_vanish
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email.lower() in seen:
                continue
            else:
                seen.append(member.email.lower())
                accepted.append(member)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": str(error)})
    return accepted, quarantined


# %% admit: wrong
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
            if member.email.lower() in seen:
                quarantined.append({"record": record, "reason": "duplicate"})
            else:
                seen.append(member.email.lower())
                accepted.append(member)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": error.errors()[0]["loc"][0]})
    return accepted, quarantined


# %% Card: shared
class Card:
    def __init__(self, name, born):
        Card.name = name
        Card.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.born} today."


# %% Card: not_stored
class Card:
    def __init__(self, name, born):
        self.name = name
        self.year = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.year} today."


# %% faulty_fields: calls_the_model
def faulty_fields(model, record):
    try:
        model(record)
    except ValidationError as e:
        return [p["loc"][0] for p in e.errors()]
    return []


# %% Booking: other_kind_of_limit
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(min_length=0, max_length=4)
    diet: str | None = None


# %% Booking: none_refused
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(ge=0, le=4)
    diet: str = None


# %% Contact: refuses_all
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value.isdigit()):
            raise ValueError("bad")
        return value


# %% Contact: empty_text
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value[0] == "+" and value[1:].isdigit()):
            raise ValueError("bad")
        return value


# %% Contact: raises_validation_error
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value[1:].isdigit()):
            raise ValidationError("bad")
        return value


# %% Contact: not_text_yet
class Contact(BaseModel):
    phone: str

    @field_validator("phone", mode="before")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value[1:].isdigit()):
            raise ValueError("bad")
        return value


# %% Contact: never_raises
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value[1:].isdigit()):
            return ValueError("bad")
        return value


# %% Contact: never_runs
class Contact(BaseModel):
    phone: str

    @classmethod
    @field_validator("phone")
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value[1:].isdigit()):
            raise ValueError("bad")
        return value


# %% admit: counted_twice
def admit(model, records):
    ok, bad, seen = [], [], []
    for r in records:
        try:
            m = model.model_validate(r)
        except ValidationError as e:
            bad.append({"record": r, "reason": reason_for(e)})
        if m.email.lower() in seen:
            bad.append({"record": r, "reason": "duplicate"})
        else:
            ok.append(m)
            seen.append(m.email.lower())
    return ok, bad


# %% Card: init_arguments
class Card:
    def __init__(name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.born} today."


# %% Card: age_backwards
class Card:
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {self.born - year} today."


# %% Card: no_f
class Card:
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return "Happy birthday, {self.name}! {year - self.born} today."


# %% Card: other_text
class Card:
    def __init__(self, name, born):
        self.name = name
        self.born = born

    def greeting(self, year):
        return f"Happy birthday, {self.name}! {year - self.born} today"


# %% faulty_fields: last_only
def faulty_fields(model, record):
    try:
        model.model_validate(record)
    except ValidationError as error:
        return [problem["loc"][0] for problem in error.errors()[-1:]]
    return []


# %% faulty_fields: messages
def faulty_fields(model, record):
    try:
        model.model_validate(record)
    except ValidationError as error:
        return [problem["msg"] for problem in error.errors()]
    return []


# %% faulty_fields: not_caught
def faulty_fields(model, record):
    try:
        model.model_validate(record)
    except KeyError as error:
        return [problem["loc"][0] for problem in error.errors()]
    return []


# %% faulty_fields: object_when_good
def faulty_fields(model, record):
    try:
        return model.model_validate(record)
    except ValidationError as e:
        return [p["loc"][0] for p in e.errors()]


# %% Booking: other_fields
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guest: int = Field(ge=0, le=4)
    diet: str | None = None


# %% Booking: other_default
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(ge=0, le=4)
    diet: str | None = "None"


# %% Booking: not_required
class Booking(BaseModel):
    name: str = Field(min_length=1, max_length=40)
    email: EmailStr
    guests: int = Field(0, ge=0, le=4)
    diet: str | None = None


# %% Contact: plus_not_tested
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not value[1:].isdigit():
            raise ValueError("bad")
        return value


# %% admit: duplicate_first
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        if record.get("email", "").lower() in seen:
            quarantined.append({"record": record, "reason": "duplicate"})
            continue
        try:
            member = model.model_validate(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        seen.append(member.email.lower())
        accepted.append(member)
    return accepted, quarantined


# %% admit: reads_too_soon
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        if record["email"].lower() in seen:
            quarantined.append({"record": record, "reason": "duplicate"})
            continue
        try:
            member = model.model_validate(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        seen.append(member.email.lower())
        accepted.append(member)
    return accepted, quarantined


# %% admit: not_caught
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
        except KeyError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        if member.email.lower() in seen:
            quarantined.append({"record": record, "reason": "duplicate"})
            continue
        seen.append(member.email.lower())
        accepted.append(member)
    return accepted, quarantined


# %% admit: swapped
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        if member.email.lower() in seen:
            quarantined.append({"record": record, "reason": "duplicate"})
            continue
        seen.append(member.email.lower())
        accepted.append(member)
    return quarantined, accepted


# %% admit: record_changed
def admit(model, records):
    accepted, quarantined, seen = [], [], []
    for record in records:
        try:
            member = model.model_validate(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        if member.email.lower() in seen:
            quarantined.append({"record": member, "reason": "duplicate"})
            continue
        seen.append(member.email.lower())
        accepted.append(member)
    return accepted, quarantined


# %% admit: remembers
def admit(model, records, seen=[]):
    accepted, quarantined = [], []
    for record in records:
        try:
            member = model.model_validate(record)
        except ValidationError as error:
            quarantined.append({"record": record, "reason": reason_for(error)})
            continue
        if member.email.lower() in seen:
            quarantined.append({"record": record, "reason": "duplicate"})
            continue
        seen.append(member.email.lower())
        accepted.append(member)
    return accepted, quarantined


# %% Contact: digits_not_tested
class Contact(BaseModel):
    phone: str

    @field_validator("phone")
    @classmethod
    def tidy(cls, value):
        value = value.replace(" ", "").replace("-", "")
        if not (value.startswith("+") and value.replace("+", "").isdigit()):
            raise ValueError("bad")
        return value


# %% admit: duplicates_accepted
def admit(model, records):
    a, q = [], []
    for r in records:
        try:
            m = model.model_validate(r)
            if m.email.lower() in a:
                q.append({"record": r, "reason": "duplicate"})
            else:
                a.append(m)
        except ValidationError as e:
            q.append({"record": r, "reason": reason_for(e)})
    return a, q
