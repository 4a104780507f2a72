"""Compiles or runs the code and configs that the manual shows, and checks its links.

usage: manual_test.py BUILD [NVCC]
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

source = Path(__file__).resolve().parent.parent
build, nvcc = Path(sys.argv[1]), sys.argv[2:]
campaign_project = """cmake_minimum_required(VERSION 3.22)
project(campaign LANGUAGES CXX)
find_package(mcsim REQUIRED COMPONENTS campaign)
add_executable(main main.cpp)
target_link_libraries(main PRIVATE mcsim::campaign mcsim::models)
"""


def run(*command, statuses=(0,)):
    print(*command, flush=True)
    ran = subprocess.run(command, stdout=subprocess.DEVNULL)
    assert ran.returncode in statuses, f"status {ran.returncode}"


def check_links(page, text):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"```.*?```|`.*?`", "", text, flags=re.S)):
        target = page.parent / path if path else page
        assert target.exists(), (page, path)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (page, anchor)


def check_file(name, text):
    Path(name).write_text(text)
    if name.endswith(".hpp"):
        Path("model.toml").write_text(f'model = "{name}"')
        run("mcsim", "run", "model.toml")
    elif name.endswith(".toml"):
        run("mcsim", "run", name)
    elif name.endswith(".py"):
        run("/usr/bin/python3", name, source / "tests/fixtures/v1_walk.h5")
    elif name.endswith(".cpp") and "<mc/campaign.hpp>" in text:
        Path("campaign/main.cpp").write_text(text)
        run("cmake", "-S", "campaign", "-B", "campaign/out", f"-DCMAKE_PREFIX_PATH={Path.cwd()}/prefix")
        run("cmake", "--build", "campaign/out")
        run("campaign/out/main")
    elif name.endswith(".cpp"):
        run("g++", "-std=c++20", "-fsyntax-only", "-Iprefix/include", name)
    elif name.endswith(".cu"):
        if nvcc:
            run(*nvcc, "-std=c++20", "-arch=sm_75", "-c", "-Iprefix/include", name)
    else:
        assert name == "CMakeLists.txt"
        run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={Path.cwd()}/prefix")
        run("cmake", "--build", "out")
        run("out/pi")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    run("cmake", "--install", build, "--prefix", "prefix")
    os.environ["PATH"] = f"{folder}/prefix/bin:{os.environ['PATH']}"
    os.environ["MCSIM_CACHE"] = f"{folder}/cache"
    os.mkdir("campaign")
    Path("campaign/CMakeLists.txt").write_text(campaign_project)
    os.symlink(source / "configs", "configs")
    for page in [source / "README.md", *sorted(source.glob("docs/*.md"))]:
        check_links(page, page.read_text())
        for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
            if language in ("sh", "bash"):
                run("bash", "-nc", text)
                for line in re.findall(
                    r"^(?:mcsim|\./dev(?= run| report)) (.*)", text if language == "sh" else "", re.M
                ):
                    run("bash", "-c", "mcsim " + line, statuses=(0, 3) if "rng test" in line else (0,))
            elif language == "python" and page.name in ("README.md", "python.md"):
                continue  # These need the package, whose own tests run them.
            elif language != "text":
                check_file(re.match(r"(?://|#) (\S+)\n", text)[1], text)
