# %% [markdown]
# # 01 · Extract from an API
#
# A study-abroad office keeps a list of the universities in each of its partner countries. Somebody copies it from a website every term, and wants a program to do it instead. The program will run at night, with nobody watching. **If it reports that a country has two universities, can the office believe it?**
#
# Getting data out of another system is called **extracting** it. On a good day that takes one line of Python. This lesson is mostly about the other days. By the end you can:
#
# - ask an API for exactly the records you want,
# - stop when the server reports an error,
# - give up on a server that never answers, and tell one kind of failure from another,
# - catch an error that arrives looking like a success.
#
# **Builds on** [lesson 00](00_start_here.ipynb), and Python's lists, dictionaries and functions. **Takes** two sittings, of about 35 and 40 minutes with the exercises. The break is marked.
#
# Run the next two cells first. Leave the settings as they are for now: the text describes the results that they give.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
country = "Kenya"  # the country to look up

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("01")

# %% [markdown]
# ## Asking a question
#
# An **API** is a website made for programs. Your program sends a **request** to an address, the **URL**, and the server sends back a **response**. We will use the Hipolabs universities API, or rather a practice copy of it that is now running on your own computer.
#
# The `requests` library does the sending. `requests.get` means "get me what is at this URL", and `params` holds the details of our question, its **query parameters**.

# %%
import requests

url = lesson.url("universities")
response = requests.get(url, params={"country": country})
response

# %% [markdown]
# That is not the data yet. It is the envelope, and the 200 on it means that all went well. The letter inside is called the **body**. It is plain text, so we can look at its first 200 characters.

# %%
response.text[:200]

# %% [markdown]
# The text is written in **JSON**, the format that most APIs use. Square brackets hold a list, and curly brackets hold names with their values, much as in Python. `response.json()` turns the text into real Python lists and dictionaries.

# %%
universities = response.json()
len(universities)

# %% [markdown]
# We have a list with one item for each university. An item like this, holding the facts about one thing, is called a **record**, and each fact is a **field**. Always read one record before you write code that handles thousands.

# %%
universities[0]

# %% [markdown]
# Two things are worth noticing. `domains` and `web_pages` are lists, even when they hold a single item, because some universities have several. And `state-province` is `None`: JSON calls that `null`, and it means that the API has no value to give.
#
# ### Exercise 1.1: one web page each
#
# The office wants one link for each university. Write `first_pages(records)`, which takes a list of records like the one above and returns a list with the **first** web page of each, in the same order. Every record has at least one. Leave the records as they are.
#
# Replace the `...` with your code and run the cell. Then run the check below it, which tries your function on records that you have not seen.


# %% exercise="first_pages"
def first_pages(records):
    ### BEGIN SOLUTION
    return [record["web_pages"][0] for record in records]
    ### END SOLUTION


# %%
lesson.check("first_pages")

# %% [markdown]
# If you are stuck on any exercise, add a cell and run `lesson.hint("first_pages")` with that exercise's name. Each run tells you a little more.
#
# ### What the server really receives
#
# Query parameters travel at the end of the URL, after a `?`, with an `&` between one and the next. A response remembers the request that led to it, so we can see what `requests` made of our dictionary.

# %%
response.request.path_url

# %% [markdown]
# That looks easy to write by hand, and many tutorials do. This API also has a `name` parameter, which finds a name when it, or one of its words, starts with your text. Let us look for Emory & Henry College, and glue the name on with an **f-string**: text with an `f` before it, in which Python fills in each `{...}`.
#
# **Predict:** will the server get the question that we mean?

# %%
name = "Emory & Henry"
glued = requests.get(f"{url}?name={name}").json()
[record["name"] for record in glued]

# %% [markdown]
# Emory University came back too, and it is a different place. There was no error, only a wrong answer. To see why, we will ask the practice API, which keeps a log of everything that it receives. The last entry, `[-1]`, is the latest.

# %%
practice_url = lesson.api.url("universities")
requests.get(f"{practice_url}?name={name}")
lesson.api.log[-1].params

# %% [markdown]
# The `&` inside the name was read as "here comes the next parameter". The server saw a search for `Emory `, and a second parameter called ` Henry`. Given `params=`, `requests` writes such characters in a safe code, `%26` for `&` and `+` for a space, which the server turns back. So always use `params=`.

# %%
response = requests.get(practice_url, params={"name": name})
print("Sent:    ", response.request.path_url)
print("Received:", lesson.api.log[-1].params)

# %% [markdown]
# ### Exercise 1.2: two conditions at once
#
# Write `search(url, country, name)`. It sends one request to `url`, asking the server for the universities that match both the `country` and the `name`, and returns a list of their **names**. It must work for any text, such as `"William & Mary"`.
#
# You can try it before you check it: `search(url, "Kenya", "Technical")` should find The Technical University of Kenya.


# %% exercise="search"
def search(url, country, name):
    ### BEGIN SOLUTION
    response = requests.get(url, params={"country": country, "name": name})
    return [record["name"] for record in response.json()]
    ### END SOLUTION


# %%
lesson.check("search")

# %% [markdown]
# ## When the server says no
#
# Here is a first attempt at the office's program. It counts the universities in a country, and on a good day it is right.
#
# From here on we use `practice_url`, even if you chose the live service, because we are about to make the server misbehave.


# %%
def naive_count(url, country):
    response = requests.get(url, params={"country": country})
    return len(response.json())


naive_count(practice_url, country)

# %% [markdown]
# Real servers get overloaded and restarted. The practice API can do so when we ask: `lesson.api.fail(503)` makes it refuse the next request, just that one, as an overloaded server would.
#
# **Predict:** does `naive_count` now raise an error, return 0, or do something else?

# %%
lesson.api.fail(503)
naive_count(practice_url, country)

# %% [markdown]
# Two universities, says our program, with no sign of trouble. This is the worst way for a program to fail, because the number will be believed. Where did it come from? Let us cause the same fault and read the response.

# %%
lesson.api.fail(503)
response = requests.get(practice_url, params={"country": country})
print(response.status_code)
print(response.json())

# %% [markdown]
# The body is an apology, written as a dictionary with two keys, and `len` counted the keys. The server did warn us, in the **status code**: the number on the envelope. Its first digit says whose problem it is.
#
# | Status | Meaning | Common ones | What to do |
# |---|---|---|---|
# | 2xx | It worked | 200 OK | Read the body |
# | 4xx | The problem is your request | 400 badly formed, 401 key needed, 404 no such address, 429 too many requests | Change the request, or slow down |
# | 5xx | The problem is the server | 500 it crashed, 503 it is unavailable | Try again later |
#
# To `requests`, a 503 is a response like any other, so it raises nothing. You have to ask. `raise_for_status()` does nothing after a success, and **raises an exception** after a 4xx or 5xx: it stops the program with an error.
#
# A `with` line does something before and after the indented lines under it. In this workbook, code that is meant to fail stands under `with lesson.expect_error():`, which shows the error and lets the notebook go on. You do not need it in your own code.

# %%
with lesson.expect_error():
    response.raise_for_status()

# %% [markdown]
# The last line of an error is the one to read. It starts with the error's kind, `HTTPError`, and goes on to say what happened and at which URL. (`127.0.0.1` means "this computer". `PORT` stands for a number that changes each time the practice API starts.) An error at night is annoying, but it is far better than a wrong number in the morning.
#
# **Predict:** what status comes back for a country that does not exist?

# %%
response = requests.get(practice_url, params={"country": "Atlantis"})
response.status_code, response.json()

# %% [markdown]
# It is a success. The server understood the question, and the true answer is an empty list. "There are none" and "I could not find out" are different answers, and a good extract never turns one into the other.
#
# ### Exercise 1.3: whose address is this?
#
# An application arrives from `anna@hi.is`. The part after the `@` is the **domain**. Which university is that? The API has a `domain` parameter for this, and at most one record matches. Write `owner_of(url, domain)`, which:
#
# - returns the **name** of the university with that domain,
# - returns `None` if there is no such university,
# - raises `requests.HTTPError` if the server answers with a 4xx or 5xx status.


# %% exercise="owner_of"
def owner_of(url, domain):
    ### BEGIN SOLUTION
    response = requests.get(url, params={"domain": domain})
    response.raise_for_status()
    records = response.json()
    if not records:
        return None
    return records[0]["name"]
    ### END SOLUTION


# %%
lesson.check("owner_of")

# %% [markdown]
# ---
#
# **This is a good place for a break.** Save the notebook. When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("01")

# %% [markdown]
# ## When the server says nothing
#
# A status code needs a response, and sometimes none comes. The next cell makes the server accept our request and then say nothing for two seconds. To time the call, we read a clock, `time.monotonic()`, before and after it.
#
# **Predict:** how long is `requests` willing to wait before it gives up?

# %%
import time

lesson.api.fail("hang", seconds=2)
started = time.monotonic()
naive_count(practice_url, country)
print(f"The call took {time.monotonic() - started:.1f} s")

# %% [markdown]
# It waited the whole time, and it would have waited a week: `requests` has no limit unless you set one. That is worst in a **job**, a program that runs with nobody watching. A job that is stuck like this does not even fail, so nobody is told.
#
# A **time-out** is that limit: the number of seconds of silence that you will accept. Ten is a sensible choice for real work. We use half a second, so that you need not wait.

# %%
lesson.api.fail("hang", seconds=2)
with lesson.expect_error():
    requests.get(practice_url, params={"country": country}, timeout=0.5)

# %% [markdown]
# Now the silence has become an exception, a `ReadTimeout`. Give every request a time-out from today on.
#
# The other way to get no response is that nobody is there: the server is off, the address is misspelt, or your network is down. To see it, we start a second practice API, note its URL, and shut it again. `with ... as short_lived` starts it and gives it a name. When the indented lines end, `with` shuts it.

# %%
from etl_workbook.practice_api import PracticeApi

with PracticeApi() as short_lived:
    dead_url = short_lived.url("universities")

with lesson.expect_error():
    requests.get(dead_url, timeout=10)

# %% [markdown]
# The message is long, because each layer of the library adds its own words. Read its two ends: the kind, `ConnectionError`, and the root cause, that the connection was refused. Despite "Max retries exceeded", it tried only once.
#
# Each kind of failure has its own kind of exception, and they form a family:
#
# ```text
# requests.RequestException          any of those below, and a few rarer ones
# ├── requests.ConnectionError       nobody was there
# ├── requests.Timeout               it stayed silent for too long (ReadTimeout is one of these)
# ├── requests.HTTPError             raise_for_status() found a 4xx or 5xx
# └── requests.JSONDecodeError       the body was not JSON
# ```
#
# To deal with an exception instead of stopping, you **catch** it. Python runs the `try` block, and if that raises, it jumps to the **first** `except` that names the exception or its parent. So the particular kinds go first and the parent last. `as error` gives the exception a name, so that you can look at it.

# %%
lesson.api.fail(404)
try:
    response = requests.get(practice_url, params={"country": country}, timeout=10)
    response.raise_for_status()
    print("It worked.")
except requests.Timeout:
    print("Too slow.")
except requests.RequestException as error:
    print("Some other failure:", type(error).__name__)

# %% [markdown]
# "It worked" was skipped, the `Timeout` branch did not match, and the parent caught the `HTTPError`. Catch an exception only when you have something useful to do about it. An `except` that returns an empty list would bring back our first problem: a failure that looks like an answer. And `except Exception`, which catches nearly everything, would hide your own typing mistakes too.
#
# ### Exercise 1.4: a health check
#
# The office's help desk wants to know, in one word, how the API is doing. Write `diagnose(url, seconds)`. It sends one request to `url`, with no query parameters, and **returns** one of four strings instead of raising:
#
# | Return | When |
# |---|---|
# | `"slow"` | the server stays silent for more than `seconds` |
# | `"unreachable"` | there is no server to connect to |
# | `"error"` | the status is 4xx or 5xx |
# | `"ok"` | none of those happened |


# %% exercise="diagnose"
def diagnose(url, seconds):
    ### BEGIN SOLUTION
    try:
        response = requests.get(url, timeout=seconds)
        response.raise_for_status()
    except requests.Timeout:
        return "slow"
    except requests.ConnectionError:
        return "unreachable"
    except requests.HTTPError:
        return "error"
    return "ok"
    ### END SOLUTION


# %%
lesson.check("diagnose")

# %% [markdown]
# ## When 200 is not true
#
# Here is a function with everything so far: query parameters, a time-out and a look at the status. Most tutorials stop at this point.


# %%
def get_json(url, country):
    response = requests.get(url, params={"country": country}, timeout=10)
    response.raise_for_status()
    return response.json()


# %% [markdown]
# But a status is only what the server claims. During maintenance, many sites answer every request with a "back soon" page, under status 200. The login page of a hotel's Wi-Fi does the same.

# %%
lesson.api.fail("html")
with lesson.expect_error():
    get_json(practice_url, country)

# %% [markdown]
# "Line 1 column 1" says that the very first character was already not JSON. When you meet this error, print `response.text[:200]`: it will usually begin with the `<` of a web page. At least this failure is loud.
#
# Some APIs report their errors in perfectly good JSON, under status 200. **Predict:** which of the safeguards in `get_json` will catch that?

# %%
lesson.api.fail("error_object")
answer = get_json(practice_url, country)
len(answer), answer

# %% [markdown]
# None of them, and we are back to two universities. The last safeguard is to check that the body has the **shape** that you expect. This API promises a list, and `isinstance(body, list)` asks whether we got one.
#
# If not, we `raise` an exception of our own. `ValueError` is Python's usual kind for "this value is no good". We put the server's words in its message, for whoever has to read it in the morning.


# %%
def extract(url, country):
    body = get_json(url, country)
    if not isinstance(body, list):
        raise ValueError(f"Expected a list of universities, but got: {body}")
    return body


# %%
lesson.api.fail("error_object")
with lesson.expect_error():
    extract(practice_url, country)

# %% [markdown]
# `extract` now does one of two things: it returns real records, or it raises and says why. Note that `ValueError` is not in the `requests` family. To catch both, list them in brackets: `except (requests.RequestException, ValueError):`.
#
# ![An answer passes four tests in order: it arrives in time, its status is good, its body is JSON, and the JSON is a list. Each test that fails raises its own exception.](figures/safeguards.svg)
#
# ### What the safeguards are worth
#
# Let us replay a bad night at the office. We count six partner countries with `extract` while the server is healthy. Then we count them with `naive_count` while the server fails twice: `after=1` lets one request through before each fault.

# %%
partners = ["Nigeria", "Portugal", "Kenya", "Chile", "Ghana", "Ireland"]
true_counts = [len(extract(practice_url, partner)) for partner in partners]

lesson.api.fail(503, after=1)
lesson.api.fail("error_object", after=1)
naive_counts = [naive_count(practice_url, partner) for partner in partners]
true_counts, naive_counts

# %% [markdown]
# A chart makes the damage easier to see. The drawing code is not part of this lesson, so you can run it without studying it.

# %%
import pandas as pd

counts = pd.DataFrame({"True count": true_counts, "Reported by naive_count": naive_counts}, index=partners)
axes = counts.plot.bar(rot=0, width=0.75, ylabel="Universities listed")
axes.set_title("Two faults became two wrong counts, and nothing raised an error")
for bars in axes.containers:
    axes.bar_label(bars)
lesson.show(
    axes.figure,
    alt="Paired bars for six countries. Four pairs match. For Portugal and Chile, naive_count reports 2 in place of about 70.",
)

# %% [markdown]
# Four of the six counts are right, which is what makes the report dangerous: a glance at it suggests that the program works. And 2 does not look impossible. Some countries really do have two.
#
# ### Exercise 1.5: a report that the office can believe
#
# One bad answer should not cost the office its whole report, and must not become a number either. Write `survey(url, countries, seconds)`, which sends one request for each country, in order, and returns two things with `return counts, failed`:
#
# - `counts`, a dictionary from each country that got a good answer to its number of universities. A country with none counts as `0`.
# - `failed`, a list of the other countries, in the order given.
#
# A country has failed if its request meets any fault of this lesson: an error status, no server, more than `seconds` of silence, or a body that is not a JSON list. Do not ask again; just go on to the next country. For example, if the request for Chile fails, the result is `({"Kenya": 37, "Atlantis": 0}, ["Chile"])`.
#
# `extract` always allows ten seconds, so you cannot use it as it is. Inside a loop, `continue` jumps straight to the next item, which may help. Allow a quarter of an hour. To try your function on a fault, call it with `practice_url` after `lesson.api.fail(503)`, `fail("html")`, `fail("error_object")` or `fail("hang", seconds=2)`. For no server, give it `dead_url`.


# %% exercise="survey"
def survey(url, countries, seconds):
    ### BEGIN SOLUTION
    counts, failed = {}, []
    for country in countries:
        try:
            response = requests.get(url, params={"country": country}, timeout=seconds)
            response.raise_for_status()
            body = response.json()
        except requests.RequestException:
            failed.append(country)
            continue
        if isinstance(body, list):
            counts[country] = len(body)
        else:
            failed.append(country)
    return counts, failed
    ### END SOLUTION


# %%
lesson.check("survey")

# %% [markdown] tags=["extras"]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson. The extra below takes five minutes, and the recap follows it.
#
# ## Extra: save the raw answer
#
# An API tells you how things are now. If you find a mistake in your code next week, today's answer is gone, unless you kept it. So pipelines often save each body exactly as it arrived, before doing anything with it. That untouched copy is called the **raw** data. `response.content` is the body as bytes, and a `Path` stands for a file, which it can write and read.

# %%
from pathlib import Path

response = requests.get(url, params={"country": country}, timeout=10)
response.raise_for_status()
raw_file = Path("universities_raw.json")
raw_file.write_bytes(response.content)

# %% [markdown]
# The number is how many bytes were written. The file is in this lesson's own folder, which `workbook lab` shows under `my-files`. From now on we can get the same records back with no server at all.

# %%
import json

json.loads(raw_file.read_bytes()) == response.json()

# %% [markdown]
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | `ConnectionError` | Nothing answered at that address | Check the URL and your network. After a kernel restart, run the notebook from the top |
# | `ReadTimeout` | The server was silent for longer than your time-out | Try later, or ask for less at a time |
# | `HTTPError: 4xx` | The server objects to your request | Print `response.text`, which often says why |
# | `JSONDecodeError: ... line 1 column 1` | The body is empty, or is a web page | Print `response.text[:200]` |
# | `KeyError: 0`, or `string indices must be integers` | You treated an error dictionary as a list of records | Check the status and the shape first |
# | `'Response' object is not subscriptable` | You used the envelope as if it were the letter | Call `.json()` |
# | A fault that you did not expect | One that you asked for earlier was still waiting | Run `lesson.api.heal()` |
#
# ## Recap
#
# Every extract that you write needs the same four safeguards:
#
# 1. **`params=`**, so that the server gets the question that you meant.
# 2. **`timeout=`**, so that silence becomes an error.
# 3. **`raise_for_status()`**, so that an error status is not read as data.
# 4. **A check of the body's shape**, because a 200 can be untrue.
#
# They serve one rule: return real data or fail loudly, and never let a failure look like an answer.
#
# **An interview question.** A colleague wraps an API call in `try`, with `except Exception: return []`, "so that the pipeline never crashes". What would you say?
#
# <details><summary>One good answer</summary>
#
# The failure still happens, but now it looks like "there are no records". The next step may then replace a full table with an empty one, and the job will report success. `except Exception` also hides mistakes in our own code, such as a misspelt name. It is better to catch only the failures that we can do something about, and to let the rest stop the run, so that yesterday's data stays and somebody is told.
#
# </details>
#
# **Next:** the records have arrived safely, but lists of dictionaries are awkward to work with. [Lesson 02](02_transform_with_pandas.ipynb) turns them into tables.
