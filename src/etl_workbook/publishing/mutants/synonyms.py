"""What a learner might write in place of a piece of Python."""

import ast

from etl_workbook.publishing.mutants.edits import swaps

OPERATORS: dict[type[ast.AST], list[str]] = {
    ast.Add: ["-"],
    ast.Sub: ["+"],
    ast.Mult: ["+"],
    ast.Div: ["//"],
    ast.FloorDiv: ["/"],
    ast.Mod: ["//"],
    ast.Pow: ["*"],
    ast.BitAnd: ["|"],
    ast.BitOr: ["&"],
    ast.RShift: ["<<"],
    ast.LShift: [">>"],
    ast.And: ["or"],
    ast.Or: ["and"],
    ast.Lt: ["<=", ">"],
    ast.LtE: ["<", ">="],
    ast.Gt: [">=", "<"],
    ast.GtE: [">", "<="],
    ast.Eq: ["!="],
    ast.NotEq: ["==", "<", ">"],
    ast.Is: ["is not"],
    ast.IsNot: ["is"],
    ast.In: ["not in"],
    ast.NotIn: ["in"],
}
FUNCTIONS = swaps("min = max, any = all, sorted > list, round > int, int > round, float > int, sum > max, set > list")
ATTRIBUTES = swaps(
    "begin > connect, floor > round, ceil > floor, round > floor, min = max, any = all, idxmin = idxmax, "
    "mean = median, sum > max, size > count, nunique > count, first = last, head = tail, ffill = bfill, "
    "isna = notna, isnull = notnull, extend > append, strip > lstrip, strip > rstrip, lower = upper, "
    "startswith = endswith, split = rsplit, partition = rpartition, fullmatch > match, match > search, "
    "tz_convert = tz_localize, cumsum > cummax, nlargest = nsmallest, isdigit > isalnum, commit > rollback, "
    "warning > info, error > warning, exception > error, days > seconds, loc > iloc, "
    "HTTPError > RequestException, RequestException > HTTPError, Timeout > ConnectionError, "
    "ConnectionError > Timeout, ChunkedEncodingError > RequestException"
)
KEYWORDS = swaps("ge = gt, le = lt, min_length > max_length, hours > minutes, minutes > seconds, days > hours")
WORDS = swaps(
    "left > inner, inner > left, outer > left, right > inner, append = replace, first = last, sum > max, min = max, "
    "mean = median, size > count, nunique > count, coerce > raise, Int64 > float64, a = w, forbid > ignore, "
    "before = after, UTC > Asia/Tokyo, utf-8-sig > utf-8, @daily > @hourly, @hourly > @daily, @monthly > @daily"
)
# Steps that give the kind of thing that they were given, so that the code still runs without them.
OPTIONAL_METHODS = {
    *("dropna", "fillna", "drop_duplicates", "sort_values", "sort_index", "astype", "copy", "round", "abs", "clip"),
    *("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "replace", "removeprefix", "removesuffix"),
    *("astimezone", "tz_convert", "tz_localize", "normalize", "floor", "head", "tail", "unique", "where", "mask"),
    *("rename", "drop", "reindex", "ffill", "bfill", "interpolate", "shift", "query", "resolve"),
}
OPTIONAL_FUNCTIONS = {"abs", "round", "int", "float", "str", "reversed"}
LAST_ARGUMENT_OPTIONAL = {"round", "get", "enumerate", "split", "rsplit", "next", "getattr", "fromtimestamp", "pop"}
# Calls whose arguments are words for people.
MESSAGES = {"print", "debug", "info", "warning", "error", "exception", "critical", "warn"}
# Arguments that may be demanded, though hardly ever with one exact value.
FREE_VALUES = {"timeout", "encoding", "help", "description", "doc_md", "indent", "chunksize"}
