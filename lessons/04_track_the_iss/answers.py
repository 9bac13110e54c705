# %% readable: right
def readable(milliseconds):
    from datetime import datetime, timezone

    return datetime.fromtimestamp(milliseconds // 1000, timezone.utc).isoformat(" ")[:19]


# %% readable: no_unit
def readable(milliseconds):
    return pd.to_datetime(milliseconds).strftime("%Y-%m-%d %H:%M:%S")


# %% readable: as_seconds
def readable(milliseconds):
    return pd.to_datetime(milliseconds, unit="s", utc=True).strftime("%Y-%m-%d %H:%M:%S")


# %% readable: not_text
def readable(milliseconds):
    return pd.to_datetime(milliseconds, unit="ms", utc=True)


# %% readable: month_for_minute
def readable(milliseconds):
    return pd.to_datetime(milliseconds, unit="ms").strftime("%Y-%m-%d %H:%m:%S")


# %% readable: other_form
def readable(milliseconds):
    return str(pd.to_datetime(milliseconds, unit="ms"))


# %% readable: local_clock
def readable(milliseconds):
    from datetime import datetime

    return datetime.fromtimestamp(milliseconds / 1000).strftime("%Y-%m-%d %H:%M:%S")


# %% readable: local_clock
def readable(milliseconds):
    return pd.Timestamp.fromtimestamp(milliseconds / 1000).strftime("%Y-%m-%d %H:%M:%S")


# %% readable: local_clock
def readable(milliseconds):
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(milliseconds // 1000))


# %% readable: local_clock
def readable(milliseconds):
    from datetime import datetime, timezone

    return str(datetime.fromtimestamp(milliseconds // 1000, timezone.utc).astimezone())[:19]


# %% readable: rounded
def readable(milliseconds):
    return str(pd.to_datetime(round(milliseconds / 1000), unit="s"))


# %% transform_other: right
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame


# %% transform_other: still_nested
def transform_other(record):
    frame = transform(record)
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame


# %% transform_other: unix_time
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame.assign(timestamp=record["timestamp"])


# %% transform_other: wrong_speed
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60
    return frame


# %% transform_other: not_text
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame.assign(timestamp=pd.to_datetime(record["timestamp"], unit="s", utc=True))


# %% transform_other: local_clock
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame.assign(timestamp=str(pd.Timestamp.fromtimestamp(record["timestamp"])))


# %% load_new: right
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, index=False, mode="a", header=not path.exists())
    return is_new


# %% load_new: no_file_yet
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist()
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, index=False, mode="a", header=not path.exists())
    return is_new


# %% load_new: repeat_added
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"] if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, index=False, mode="a", header=not path.exists())
    return is_new


# %% load_new: last_row_only
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen[-1:]
    if is_new:
        frame.to_csv(path, index=False, mode="a", header=not path.exists())
    return is_new


# %% load_new: overwrites
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, index=False)
    return is_new


# %% load_new: header_again
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, index=False, mode="a")
    return is_new


# %% load_new: whole_column
def load_new(frame, path):
    if path.exists() and frame["timestamp"] in list(pd.read_csv(path)["timestamp"]):
        return False
    load(frame, path)
    return True


# %% track_or_quit: right
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
    return saved


# %% track_or_quit: one_late
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left < 0:
                logger.error("The service is down")
                return saved
    return saved


# %% track_or_quit: count_not_reset
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
    return saved


# %% track_or_quit: fault_escapes
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except requests.RequestException as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
    return saved


# %% track_or_quit: not_logged
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            print(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
    return saved


# %% track_or_quit: load_error_hidden
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except Exception as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
    return saved


# %% tracker.py: right
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: notebook_names
import logging
import os
import sys
import time


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_guard
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


main()


# %% tracker.py: local_clock
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_info
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig()
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: overwrites
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "timestamp,latitude,longitude\n"
    with open(path, "w") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: header_again
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: exits_with_zero
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        return 1
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_timeout
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: arguments_swapped
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[1])), sys.argv[2])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% readable: twelve_hours
def readable(milliseconds):
    return pd.to_datetime(milliseconds, unit="ms").strftime("%Y-%m-%d %I:%M:%S")


# %% transform_other: rounded
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame.round({"km_per_second": 2})


# %% transform_other: swapped
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame.rename(columns={"latitude": "longitude", "longitude": "latitude"})


# %% transform_other: not_a_table
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame.iloc[0].to_dict()


# %% transform_other: bare_row
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"], "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return pd.DataFrame(frame.iloc[0].to_dict())


# %% transform_other: in_1970
def transform_other(record):
    frame = transform({"timestamp": record["timestamp"] // 1000, "iss_position": record})
    frame["km_per_second"] = record["velocity"] / 60 / 60
    return frame


# %% load_new: whole_row
def load_new(frame, path):
    if path.exists() and len(pd.read_csv(path).merge(frame)):
        return False
    load(frame, path)
    return True


# %% load_new: only_later
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] > max(seen, default="")
    if is_new:
        frame.to_csv(path, index=False, mode="a", header=not path.exists())
    return is_new


# %% load_new: no_header
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, index=False, mode="a", header=False)
    return is_new


# %% load_new: row_numbers
def load_new(frame, path):
    seen = pd.read_csv(path)["timestamp"].tolist() if path.exists() else []
    is_new = frame.loc[0, "timestamp"] not in seen
    if is_new:
        frame.to_csv(path, mode="a", header=not path.exists())
    return is_new


# %% load_new: false_for_new_file
def load_new(frame, path):
    if not path.exists():
        load(frame, path)
    if frame["timestamp"][0] in list(pd.read_csv(path)["timestamp"]):
        return False
    load(frame, path)
    return True


# %% track_or_quit: never_quits
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
    return saved


# %% track_or_quit: first_failure
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
            return saved
    return saved


# %% track_or_quit: no_error_logged
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                print("The service is down")
                return saved
    return saved


# %% track_or_quit: last_warning_missing
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        try:
            load(transform(extract(url)), path)
            saved += 1
            left = patience
        except (requests.RequestException, ValueError) as error:
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
            logger.warning(error)
    return saved


# %% track_or_quit: counts_polls
def track_or_quit(url, path, polls, patience):
    saved, left = 0, patience
    for _ in range(polls):
        saved += 1
        try:
            load(transform(extract(url)), path)
            left = patience
        except (requests.RequestException, ValueError) as error:
            logger.warning(error)
            left -= 1
            if left == 0:
                logger.error("The service is down")
                return saved
    return saved


# %% tracker.py: function_missing
import logging
import os
import sys
import time
import requests


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_poll
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main


# %% tracker.py: traceback
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except ValueError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_error_logged
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        print("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_header
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else "timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: row_numbers
import logging
import os
import sys
import time
import requests


def extract(url):
    return requests.get(url, timeout=10).json()


def transform(record):
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(record["timestamp"]))
    return f"{stamp},{record['iss_position']['latitude']},{record['iss_position']['longitude']}\n"


def load(line, path):
    header = "" if os.path.exists(path) else ",timestamp,latitude,longitude\n"
    with open(path, "a") as file:
        file.write(header + "0," + line)


def main():
    logging.basicConfig(level="INFO")
    try:
        load(transform(extract(sys.argv[2])), sys.argv[1])
    except KeyError:
        logging.error("No position")
        sys.exit(1)
    logging.info("Saved")


if __name__ == "__main__":
    main()


# %% tracker.py: no_poll
import csv
import logging
import os
import sys
import time
import requests


def extract(url):
    r = requests.get(url, timeout=5)
    r.raise_for_status()
    return r.json()


def transform(r):
    return [
        time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(r["timestamp"])),
        float(r["iss_position"]["latitude"]),
        float(r["iss_position"]["longitude"]),
    ]


def load(row, path):
    new = not os.path.exists(path)
    with open(path, "a", newline="") as f:
        csv.writer(f).writerows([["timestamp", "latitude", "longitude"]] * new + [row])


def main():
    logging.basicConfig(level="INFO", stream=sys.stdout)
    _, path, url = sys.argv
    try:
        row = transform(extract(url))
    except (OSError, KeyError) as e:
        logging.error("failed: %r", e)
        return 1
    load(row, path)
    logging.info("saved")


if __name__ == "__main__":
    sys.exit(main)


# %% readable: no_percent
def readable(milliseconds):
    return pd.to_datetime(milliseconds, unit="ms", utc=True).strftime("YYYY-MM-DD HH:MM:SS")


# %% readable: day_for_month
def readable(milliseconds):
    return pd.to_datetime(milliseconds, unit="ms", utc=True).strftime("%Y-%d-%m %H:%M:%S")


# %% track_or_quit: one_poll_short
def track_or_quit(url, path, polls, patience):
    saved = bad = 0
    for n in range(1, polls):
        try:
            f = transform(extract(url))
        except (requests.RequestException, ValueError) as e:
            logger.warning("failed %s", e)
            bad += 1
            if bad == patience:
                logger.error("stop")
                break
        else:
            load(f, path)
            saved += 1
            bad = 0
    return saved


# %% track_or_quit: no_error_logged
def track_or_quit(url, path, polls, patience):
    saved = bad = 0
    for n in range(polls):
        if bad == patience:
            logger.error("stop")
            break
        try:
            f = transform(extract(url))
        except (requests.RequestException, ValueError) as e:
            logger.warning("failed %s", e)
            bad += 1
        else:
            load(f, path)
            saved += 1
            bad = 0
    return saved


# %% track_or_quit: no_count
def track_or_quit(url, path, polls, patience):
    saved = bad = 0
    for n in range(polls):
        try:
            f = transform(extract(url))
        except (requests.RequestException, ValueError):
            logger.warning("failed")
            bad += 1
            if bad == patience:
                logger.error("stop")
                return
        else:
            load(f, path)
            saved, bad = saved + 1, 0
    return saved
