# %% [markdown]
# # 07 · Pages and retries
#
# A charity sends books to Indonesian schools, and shares them out by the number of schools in each province. The national list has over 200,000 records, so its API hands them over a few at a time, and somewhere among those requests one usually fails. **How do you fetch a long list from an unreliable server, and know that you have all of it?**
#
# By the end you can:
#
# - fetch a list that comes in pages,
# - prove that no record is missing or repeated,
# - try a failed request again without making things worse,
# - tell a failure that will pass from one that will not.
#
# **Builds on** [lesson 01](01_extract_from_an_api.ipynb) and [lesson 02](02_transform_with_pandas.ipynb). **Takes** two sittings, of about 55 and 50 minutes, with the exercises. The break is marked.

# %% tags=["parameters"]
source = "practice"  # "live" asks the real service, for two pages only
strict = False  # True stops the run at an exercise that is not right
database = ""  # where tables and files are kept; "" keeps nothing
schools = 5000  # how many schools the practice API holds
page_size = 500  # how many records to ask for at a time; it must make 4 to 25 pages

# %%
from etl_workbook.course.lesson import start_lesson

lesson = start_lesson("07")

# %% [markdown]
# ## A list in pages
#
# We begin as many tutorials do, with one request for a large number of records. This API calls that number `perPage`. Its body is a dictionary, with the records under `dataSekolah`, which is Indonesian for "school data". The practice API's schools are made up, but their districts are real.

# %%
import pandas as pd
import requests

url = lesson.url("schools")
response = requests.get(url, params={"perPage": page_size}, timeout=30)
response.raise_for_status()
body = response.json()
pd.DataFrame(body["dataSekolah"])[["id", "sekolah", "propinsi"]].iloc[0]

# %% [markdown]
# Each school has an `id`, a name (`sekolah`) and a province (`propinsi`). That is all the charity needs, so let us count.
#
# **Predict:** the list covers 34 provinces. How many will be in our result?

# %%
pd.DataFrame(body["dataSekolah"])["propinsi"].value_counts()

# %% [markdown]
# Two, and the other 32 would get no books. The list is in order of province, so its beginning is not even a fair sample. Nothing failed, and the server said what it had done, in the rest of the body. The next cell is like a list comprehension, but it builds a dictionary.

# %%
{field: body[field] for field in ["page", "per_page", "total_data"]}

# %% [markdown]
# We were given **page** 1: one slice of a list whose full length is `total_data`. APIs do this so that no single answer is too big or too slow. To get another slice we ask for it by number, and since we will do that often, it becomes a function.


# %%
def get_page(url, page, size):
    response = requests.get(url, params={"page": page, "perPage": size}, timeout=30)
    response.raise_for_status()
    return response.json()


get_page(url, 2, page_size)["dataSekolah"][0]["sekolah"]

# %% [markdown]
# ### Exercise 7.1: how many pages?
#
# Before you start a long extract, it is worth knowing how many requests it needs. Write `page_count(total, size)`, which returns how many pages it takes to hold `total` records, at `size` records a page. The last page may be part full, and no records need no pages.


# %% exercise="page_count"
def page_count(total, size):
    ### BEGIN SOLUTION
    return (total + size - 1) // size
    ### END SOLUTION


# %%
lesson.check("page_count")

# %% [markdown]
# Asking for one page after another is called **paging**. Our loop stops at the first empty page, and keeps each whole body, because we will want the totals later. It is a `for` loop with a limit, since a `while True` would run for ever against a server that never sends an empty page. Reaching the limit raises an error, because a part of the list must never look like the whole.


# %%
def get_pages(url, size):
    bodies = []
    for page in range(1, 1001):
        body = get_page(url, page, size)
        if not body["dataSekolah"]:
            return bodies
        bodies.append(body)
    raise ValueError("There was no end in sight after 1,000 pages.")


# %% [markdown]
# A second function joins the pages' records into one DataFrame. Its two `for`s read like one loop inside another: each body, then each record in it.
#
# From here on we use `practice_url`, even if you chose the live service. We are going to fetch the whole list many times and cause faults, and somebody else's free server is no place for that.


# %%
def to_frame(bodies):
    return pd.DataFrame([record for body in bodies for record in body["dataSekolah"]])


practice_url = lesson.api.url("schools")
truth = to_frame(get_pages(practice_url, page_size))
len(truth), truth["propinsi"].nunique()

# %% [markdown]
# That is every school, in all 34 provinces. We keep it as `truth`, to compare with what is coming.
#
# ### Exercise 7.2: another way to page
#
# Many APIs have no page numbers. The universities API takes `offset`, the number of records to skip, and `limit`, the most to send. Its body is a plain list, with no total, and is empty past the end.
#
# Write `all_universities(url, size)`, which fetches every record, asking for `size` at a time, and returns them as one list, in order. Raise `requests.HTTPError` for an error status. If your loop gives up after some number of pages, make that at least 100, and raise `ValueError` when it does.
#
# To try it, `all_universities(lesson.api.url("universities"), 2000)` should give 9,635 records.


# %% exercise="all_universities"
def all_universities(url, size):
    ### BEGIN SOLUTION
    records = []
    for _ in range(1000):
        response = requests.get(url, params={"offset": len(records), "limit": size}, timeout=30)
        response.raise_for_status()
        page = response.json()
        if not page:
            return records
        records.extend(page)
    raise ValueError("There was no end in sight after 1,000 pages.")
    ### END SOLUTION


# %%
lesson.check("all_universities")

# %% [markdown]
# ## Is that all of it?
#
# The obvious test is to compare our number of records with `total_data`. Let us see how good it is. Busy servers keep copies of recent answers to save work, and sometimes they send the wrong copy. We make the practice API answer our third request with page 2 again: `after=2` lets two requests through before the fault.
#
# **Predict:** does the test notice?

# %%
lesson.api.fail("repeat_page", after=2)
bodies = get_pages(practice_url, page_size)
fetched = to_frame(bodies)
len(fetched), bodies[0]["total_data"]

# %% [markdown]
# The numbers agree perfectly. One page came twice and another never came, and the two errors cancel out. They do not cancel out for the charity, though. We subtract each province's true count from ours with `sub`, taking a province that is absent as 0, and keep those that differ.

# %%
errors = fetched["propinsi"].value_counts().sub(truth["propinsi"].value_counts(), fill_value=0)
errors = errors[errors != 0].astype(int).sort_values()

# %% [markdown]
# A chart shows who would gain and who would lose. As usual, you can run the drawing code without studying it.

# %%
from matplotlib import pyplot

figure, axes = pyplot.subplots(figsize=(8, 1.5 + 0.35 * len(errors)))
bars = axes.barh(errors.index, errors, color=["C0" if error > 0 else "C1" for error in errors])
axes.bar_label(bars, fmt="%+d", padding=3)
axes.axvline(0, color="black", linewidth=0.8)
axes.margins(x=0.15)
axes.set_xlabel("Schools counted, minus schools that exist")
finding = f"The total is right, and {len(errors)} provinces are wrong"
axes.set_title(finding)
lesson.show(figure, alt=f"Bar chart. {finding}: some have too many schools, and others as many too few.")

# %% [markdown]
# The extra schools on the right exactly balance the missing ones on the left. To catch this, count **different** records, by a field that is unique to each. Here that is `id`, and `nunique` counts its different values.

# %%
fetched["id"].nunique(), bodies[0]["total_data"]

# %% [markdown]
# Now a whole page is clearly missing.
#
# The second danger needs no faulty server at all. A list can change while we read it. This time, three schools near the start close down after we have read two pages. We use our better test, with the freshest total, from the last page.
#
# **Predict:** if the two numbers agree, do we have every school that is still open?

# %%
before = lesson.api.records("schools")
lesson.api.fail("shift_pages", after=2, by=-3)
bodies = get_pages(practice_url, page_size)
fetched = to_frame(bodies)
fetched["id"].nunique(), bodies[-1]["total_data"]

# %% [markdown]
# They agree. But the practice API lets us do what no real one would, and look at what it holds. Is there any open school that we did not get? `isin` marks the ones that we hold, and `~` means "not".

# %%
still_open = pd.DataFrame(lesson.api.records("schools"))
still_open.loc[~still_open["id"].isin(fetched["id"]), ["sekolah", "propinsi"]]

# %% [markdown]
# Three, and their row numbers lie just before the start of page 3. When the first three schools went, every other record moved up three places. These three moved from page 3 to page 2, which we had read already. We hold three closed schools in place of them. (New records at the start push the other way, so that some come twice.) Here is the same thing in a very short list.
#
# ![Pages 1 and 2 give the schools A to F. Then A closes, and every school moves up one place. G moves to page 2, which has been read, and page 3 starts at H. So G is never fetched.](figures/shifting-pages.svg)
#
# The evidence was in the bodies that we kept.

# %%
[body["total_data"] for body in bodies]

# %% [markdown]
# The total changed on the way. So a proof that an extract is complete has two parts: every page gives the same total, and we hold that many different ids. Curly brackets make a **set**, which keeps one of each value. If either part fails we raise, since a partial list looks just like a whole one.


# %%
def prove_complete(bodies):
    totals = {body["total_data"] for body in bodies}
    ids = {record["id"] for body in bodies for record in body["dataSekolah"]}
    if totals != {len(ids)}:
        raise ValueError(f"We hold {len(ids)} different ids, and the pages gave the totals {sorted(totals)}.")


with lesson.expect_error():
    prove_complete(bodies)

# %% [markdown]
# One comparison does both parts, and refuses an extract with no pages as well. After a failed proof, start again from page 1. We put the closed schools back first, to keep our numbers round.
#
# There is one thing that the proof cannot see. If one record goes and another is added between two requests, the total stays the same. No count shows that, so rely on the next run to fix it.

# %%
lesson.api.serve("schools", before)
bodies = get_pages(practice_url, page_size)
prove_complete(bodies)
print(f"All {len(to_frame(bodies)):,} schools are here.")

# %% [markdown]
# ### Exercise 7.3: where did it go wrong?
#
# `prove_complete` fails only at the end, and does not say where the trouble began. Write `first_bad_page(bodies)`, for a list of bodies like ours. Counting from 1, it returns the position in the list of the first body that:
#
# - holds an `id` that was in **any** earlier body, or
# - has a different `total_data` from the first body.
#
# If there is no such body, it returns `None`. Do not trust a body's own `page` field: a repeated page repeats that too. An `id` that is twice in one body does not make that body bad. `enumerate(bodies, start=1)` gives each position with its body. `set()` makes an empty set, and its `.update(ids)` adds to it.


# %% exercise="first_bad_page"
def first_bad_page(bodies):
    ### BEGIN SOLUTION
    seen = set()
    for position, body in enumerate(bodies, start=1):
        ids = {record["id"] for record in body["dataSekolah"]}
        if ids & seen or body["total_data"] != bodies[0]["total_data"]:
            return position
        seen.update(ids)
    return None
    ### END SOLUTION


# %%
lesson.check("first_bad_page")

# %% [markdown]
# ---
#
# **This is a good place for a break.** When you come back, run the next cell and go on from there.

# %%
from etl_workbook.course.sittings import resume_lesson

resume_lesson("07")

# %% [markdown]
# ## Trying again
#
# The real list has just over 215,000 schools, which at 500 a page is 431 requests. Suppose that each has just one chance in a hundred of failing, and that one failure ends the run, as it does now.
#
# **Predict:** on what share of nights does the job finish? (`**` means "to the power of".)

# %%
f"{0.99**431:.1%}"

# %% [markdown]
# About five nights a year. A long extract has to **retry**: send a failed request again. Here is the retry that most people write first, which tries up to twenty times, as fast as it can.


# %%
def naive_retry(url, params):
    for _ in range(20):
        response = requests.get(url, params=params, timeout=30)
        if response.ok:
            break
    response.raise_for_status()
    return response.json()


# %% [markdown]
# `response.ok` is true unless the status is 4xx or 5xx. We try the function on a server that is overloaded, and stays so for as long as the cell runs. `times=None` keeps a fault going until `heal()`. The server's log shows what we did to it.

# %%
lesson.api.log.clear()
lesson.api.fail(503, times=None)
with lesson.expect_error():
    naive_retry(practice_url, {"page": 1})
lesson.api.heal()
len(lesson.api.log)

# %% [markdown]
# All twenty tries were used in a moment, so they would not cover even a quick restart of the server. Worse, a server that had too much work got twenty times as much from us.
#
# The fix is **back-off**: wait before each retry, and double the wait each time. A short failure then costs little, and a few tries still cover a long one. Starting from one second, the waits are:

# %%
[2**retry for retry in range(7)]

# %% [markdown]
# Seven retries cover more than two minutes.
#
# ![A server is down for five seconds. With no waits, every try fails in the first moment. With waits of 1, 2 and 4 seconds, the fourth try comes after seven seconds, and succeeds.](figures/back-off.svg)
#
# Sometimes there is no need to guess. Most APIs have a **rate limit**, the most requests that you may send in a given time, and answer 429 when you go over it. They often say how many seconds to wait in `Retry-After`, an HTTP header: one of the labelled notes that you met in lesson 05.

# %%
lesson.api.fail(429, retry_after=1)
response = requests.get(practice_url, timeout=30)
response.status_code, response.headers.get("Retry-After")

# %% [markdown]
# Note the quotes: a header is always text, and `.get` gives `None` when there is no such header. Obey this one, because servers block clients that do not.
#
# ### What not to retry
#
# Now we give `naive_retry` an address with a typing mistake in it.
#
# **Predict:** how many requests does it send?

# %%
lesson.api.log.clear()
with lesson.expect_error():
    naive_retry(practice_url + "x", {"page": 1})
len(lesson.api.log)

# %% [markdown]
# Twenty again, and the address was as wrong the last time as the first. With back-off we would also have waited a long time to be told. Retry only when the same request could get a different answer.
#
# | Failure | Retry? | Because |
# |---|---|---|
# | 500, 502, 503, 504 | Yes | Servers recover |
# | 429 | Yes, after the wait | The limit will lift |
# | A time-out, a lost connection, a body cut short | Yes | Networks recover |
# | 400, 404 | No | The request is wrong |
# | 401, 403 | No | You are not allowed in, and more tries may get you blocked |
# | A `KeyError` in your own code | No | It will be there next time too |
#
# Here are the rules for statuses in one function. The first wait is an argument, so that we can keep it short here. For real work, use a second.

# %%
import time

WORTH_RETRYING = [429, 500, 502, 503, 504]


def get_patiently(url, params, first_wait):
    for attempt in range(1, 5):
        response = requests.get(url, params=params, timeout=30)
        if response.status_code not in WORTH_RETRYING or attempt == 4:
            response.raise_for_status()
            return response.json()
        wait = max(first_wait * 2 ** (attempt - 1), int(response.headers.get("Retry-After", 0)))
        print(f"Attempt {attempt} got {response.status_code}. Waiting {wait} s.")
        time.sleep(wait)


# %% [markdown]
# There is one way out of the loop. We take it on a success, on a failure that is not worth retrying, or on the fourth attempt, and `raise_for_status()` raises an error for both kinds of failure. Otherwise we wait for the longer of our own back-off and the server's `Retry-After`. Let us give it three failures in a row: two 503s and then a 429.

# %%
lesson.api.fail(503, times=2)
lesson.api.fail(429, retry_after=1)
body = get_patiently(practice_url, {"page": 1}, first_wait=0.05)
body["status"]

# %% [markdown]
# The wait doubled, then the server's one second was longer, and the fourth attempt worked. Always print or log your retries, as this does. If a source needs more of them each week, it may soon fail completely.
#
# ### Exercise 7.4: how long to wait
#
# `get_patiently` is too trusting. `Retry-After` may hold a date in place of a number, which would crash `int`, or it may ask for a whole day. Write `next_wait(status, headers, attempt)`, which decides what to do after a failed attempt. `headers` is a dictionary, and `attempt` counts from 1. It returns a number of seconds, or `None` for "give up":
#
# - Give up if the status is not in `WORTH_RETRYING`.
# - If `Retry-After` is a whole number, the wait is exactly that. If that is over 60, give up.
# - If it is absent or anything else, back off: 1 second after attempt 1, then 2, 4, 8 and so on, but never more than 60.
#
# `"12".isdigit()` tells you whether a string is a whole number. Do not sleep or send any request.


# %% exercise="next_wait"
def next_wait(status, headers, attempt):
    ### BEGIN SOLUTION
    if status not in WORTH_RETRYING:
        return None
    asked = headers.get("Retry-After", "")
    if asked.isdigit():
        return int(asked) if int(asked) <= 60 else None
    return min(2 ** (attempt - 1), 60)
    ### END SOLUTION


# %%
lesson.check("next_wait")

# %% [markdown]
# ### Let a library do it
#
# Now that you know what goes into a retry, you need not always write one. `requests` is built on a library called urllib3, whose `Retry` holds much the same rules, though it makes its first retry at once. It obeys `Retry-After`, dates included, and retries lost connections and time-outs too. `backoff_jitter` adds a small random time, called **jitter**, to each wait, so that a thousand clients who failed together do not all come back together.

# %%
from urllib3 import Retry

rules = Retry(total=3, status_forcelist=WORTH_RETRYING, backoff_factor=0.05, backoff_jitter=0.02, raise_on_status=False)

# %% [markdown]
# `total=3` allows three retries, so four attempts, and `raise_on_status=False` returns the last response, for our `raise_for_status()` to judge. The rules go into a **session**, which keeps its connection open, as in lesson 06, and also remembers settings from one request to the next. `mount` says which addresses they apply to: here all that begin with `http://` or `https://`.

# %%
from requests.adapters import HTTPAdapter

session = requests.Session()
session.mount("http://", HTTPAdapter(max_retries=rules))
session.mount("https://", HTTPAdapter(max_retries=rules))

# %% [markdown]
# `session.get` is used just like `requests.get`, and still needs its time-out. We repeat the same three failures, and compare what our code saw with what the server saw.

# %%
lesson.api.log.clear()
lesson.api.fail(503, times=2)
lesson.api.fail(429, retry_after=1)
response = session.get(practice_url, timeout=30)
response.raise_for_status()
response.status_code, [request.status for request in lesson.api.log]

# %% [markdown]
# One call became four requests, and we saw only the success. Still, test what a library covers before you depend on it. In the next fault the server says 200, sends half of the body and closes the connection.
#
# **Predict:** does the session retry?

# %%
lesson.api.fail("cut_off")
with lesson.expect_error():
    session.get(practice_url, timeout=30)

# %% [markdown]
# It does not. `Retry` finishes its work when the status arrives, and the body comes after that. So this failure, `requests.exceptions.ChunkedEncodingError`, needs a `try` and a loop of your own. (Or a library that can retry any function, such as tenacity.)
#
# ### Exercise 7.5: the whole list, on a bad night
#
# Write `extract_schools(url, size, first_wait)`, which returns every school's record in one list, in order, asking for `size` at a time. There may be hundreds of pages.
#
# - When a request gets a status in `WORTH_RETRYING`, or its body is cut off, retry **that request**. Send it four times at most, whatever the mixture of failures, then let its error be raised. Any other error status raises `requests.HTTPError` at once.
# - Back off: wait `first_wait` seconds before the first retry, and double that each time. If `Retry-After` asks for longer, obey it. It will be a whole number.
# - Prove that the list is complete. If the proof fails, start again from page 1, **once**. If it fails again, raise `ValueError`.
#
# Inside an `except` block, `raise` with nothing after it raises the same error again. You may call or copy any of the lesson's functions, and write helpers in the same cell. Allow a quarter of an hour or more. To try it, set up a fault such as `lesson.api.fail("cut_off", after=2)`, then call `extract_schools(practice_url, 500, 0.05)`.


# %% exercise="extract_schools"
def extract_schools(url, size, first_wait):
    ### BEGIN SOLUTION
    def get_body(page):
        for attempt in range(1, 5):
            try:
                response = requests.get(url, params={"page": page, "perPage": size}, timeout=30)
            except requests.exceptions.ChunkedEncodingError:
                if attempt == 4:
                    raise
                asked = 0
            else:  # this part runs when nothing was raised
                if response.status_code not in WORTH_RETRYING or attempt == 4:
                    response.raise_for_status()
                    return response.json()
                asked = int(response.headers.get("Retry-After", 0))
            time.sleep(max(first_wait * 2 ** (attempt - 1), asked))

    def read_list():
        bodies = []
        for page in range(1, 1001):
            body = get_body(page)
            if not body["dataSekolah"]:
                break
            bodies.append(body)
        prove_complete(bodies)
        return [record for body in bodies for record in body["dataSekolah"]]

    try:
        return read_list()
    except ValueError:
        return read_list()
    ### END SOLUTION


# %%
lesson.check("extract_schools")

# %% [markdown]
# ---
#
# **This is a good place to stop.** You have the whole of the lesson, and only the recap is left.
#
# ## Errors you are likely to meet
#
# | You see | It means | Try |
# |---|---|---|
# | A suspiciously round number of records | You have one page | Look in the body for a total |
# | A loop that never ends | The page number is not changing, or the server does not know that parameter's name | Read `lesson.api.log[-3:]`, and give the loop a limit |
# | `HTTPError: 429` | You passed the rate limit | Obey `Retry-After`, and pause between pages |
# | `ChunkedEncodingError: ... IncompleteRead` | The body was cut off | Retry, or ask for smaller pages |
# | `RetryError: ... too many 503 error responses` | A `Retry` used up its attempts | The server is really down. Let the run fail |
# | `TypeError` from `time.sleep` or `max` | `Retry-After` is still text | Convert it with `int` |
# | A fault that you did not ask for | One that you set up earlier was still waiting | Run `lesson.api.heal()` |
#
# ## Recap
#
# 1. **One answer is often one page.** Loop until the end, with a limit on the loop.
# 2. **Prove that you have it all**: one total on every page, and that many different ids.
# 3. **Retry a few times, with back-off**, and obey `Retry-After`. Then raise the error.
# 4. **Retry only what could change.** A wrong request stays wrong.
#
# **An interview question.** Your extract fetched 215,000 records, and the API says that it has 215,000. Is the extract complete?
#
# <details><summary>One good answer</summary>
#
# Not necessarily. A repeated page gives the right count with the wrong records, so I would count different ids. And if the list changed while I read it, records may have moved between pages, so I would check that every page gave the same total. If the API offered it, I would ask for "the records after this id" in place of a page number. That is called a cursor, and it does not move when earlier records come or go.
#
# </details>
#
# **Try an incident.** You now know enough for [The totals doubled overnight](incidents/1_the_totals_doubled_overnight.ipynb).
#
# **Next:** a single request can be retried. [Lesson 08](08_safe_to_run_twice.ipynb) makes it safe to retry the whole job.
