"""A times-tables site that shows and grades its own exercises, and lets Bachot pick them."""

import json
import os
import secrets
import time
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, quote
from urllib.request import Request, urlopen

BACHOT_URL = os.environ.get("BACHOT_URL", "http://127.0.0.1:8000")
CHAPTER, CLASS, TEACHER = "times-tables", "revision-site", "teacher"
TRIES = 5

# A real site keeps these in its own database.
signed_in: dict[str, str] = {}  # cookie -> student id
names: dict[str, str] = {}  # student id -> name
shown: dict[str, dict[str, int]] = {}  # attempt -> the two numbers to multiply


def bachot(method: str, path: str, body: object, tries: int = TRIES) -> Any:
    """Call Bachot. Every call made here is safe to repeat, so a 503 is waited out."""
    headers = {"Authorization": f"Bearer {os.environ['BACHOT_KEY']}"}
    request = Request(f"{BACHOT_URL}/v1/{quote(path)}", json.dumps(body).encode(), headers)
    request.method = method
    try:
        with urlopen(request, timeout=30) as reply:
            return json.load(reply)
    except HTTPError as error:
        if error.code != 503 or tries == 1:
            error.add_note(error.read().decode())  # the problem document names the cause
            raise
        time.sleep(int(error.headers.get("Retry-After", 1)))
        return bachot(method, path, body, tries - 1)


def sync_chapter() -> None:
    """One topic a table, with 12 exercises at each difficulty. If unchanged, nothing is written."""
    topics = [
        {
            "id": f"times-{a}",
            "title": f"Multiplying by {a}",
            "exercises": [
                {
                    "id": f"{a}x{b}",
                    "type": "external",
                    "difficulty": 1 if b <= 12 else 2,
                    "data": {"a": a, "b": b},
                }
                for b in range(1, 25)
            ],
        }
        for a in (6, 7, 8)
    ]
    bachot("PUT", f"chapters/{CHAPTER}", {"title": "Times tables", "topics": topics})


def sync_class() -> None:
    students = [{"id": student, "name": name} for student, name in names.items()]
    lists = {"students": students, "teachers": [TEACHER], "chapters": [CHAPTER]}
    bachot("PUT", f"classes/{CLASS}", {"name": "Revision site", **lists})


def question(student: str) -> str:
    """Until it is answered, the same request gets the same attempt: Reload costs nothing."""
    served = bachot("POST", f"students/{student}/next", {"mode": "mastery", "chapters": [CHAPTER]})
    if served["status"] != "exercise":
        done = served["status"] == "complete"
        return f"<p>{'You have mastered every table.' if done else 'Come back in an hour.'}</p>"
    numbers = shown[served["attempt"]] = served["exercise"]["data"]
    return f"""<p>{escape(served["why"]["message"])}</p>
        <form method="post" action="/answer">
        <input type="hidden" name="attempt" value="{escape(served["attempt"])}">
        <label>{numbers["a"]} × {numbers["b"]} =
        <input name="product" type="number" required autofocus></label>
        <button>Check</button></form>"""


def correction(student: str, attempt: str, typed: str) -> str:
    product = shown[attempt]["a"] * shown[attempt]["b"]
    score = int(typed == str(product))
    try:
        graded = bachot("POST", f"students/{student}/attempts/{attempt}/answer", {"score": score})
    except HTTPError as error:
        if error.code != 409:
            raise
        return '<p>Your first answer stands.</p><a href="/">Next</a>'
    verdict = "Right!" if graded["correct"] else f"No, it is {product}."
    return (
        f'<p>{verdict} {"Level complete!" if graded["validated"] else ""}</p><a href="/">Next</a>'
    )


def sign_up(cookie: str, name: str) -> None:
    """Switch to the account first, so that no new answer goes to the visitor after the merge."""
    visitor, account = signed_in[cookie], f"account-{secrets.token_hex(8)}"
    signed_in[cookie], names[account] = account, name
    bachot("POST", f"students/{account}/merge", {"from": visitor})
    sync_class()


class Pages(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        student = self.identify()
        if self.path == "/":
            self.show(question(student))
        elif self.path == "/teacher":
            # A real site first checks that this is the teacher: the link opens the whole class.
            self.redirect(bachot("POST", "links", {"teacher": TEACHER})["url"])
        else:
            self.send_error(404)

    def do_POST(self) -> None:
        student = self.identify()
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/answer" and form.get("attempt") in shown:
            self.show(correction(student, form["attempt"], form.get("product", "")))
            return
        if self.path == "/sign-up" and student not in names and form.get("name", "").strip():
            sign_up(self.cookie, form["name"].strip())
        self.redirect("/")

    def identify(self) -> str:
        """The student's id. Someone new becomes a visitor."""
        sent = SimpleCookie(self.headers["Cookie"]).get("revision_site")
        self.cookie = sent.value if sent and sent.value in signed_in else secrets.token_hex()
        return signed_in.setdefault(self.cookie, f"visitor-{secrets.token_hex(8)}")

    def show(self, content: str) -> None:
        name = names.get(signed_in[self.cookie])
        form = """<form method="post" action="/sign-up"><label>Your name
            <input name="name" required maxlength="80"></label> <button>Sign up</button></form>"""
        page = f"""<!doctype html><html lang="en"><title>Times tables</title>
            <meta name="viewport" content="width=device-width"><h1>Times tables</h1>
            {content}<hr>{f"<p>Signed in as {escape(name)}</p>" if name else form}
            <p><a href="/teacher">Teacher's dashboard</a></p>"""
        self.reply(200, "Content-Type", "text/html; charset=utf-8")
        self.wfile.write(page.encode())

    def redirect(self, url: str) -> None:
        self.reply(303, "Location", url)

    def reply(self, status: int, header: str, value: str) -> None:
        self.send_response(status)
        self.send_header(header, value)
        self.send_header("Set-Cookie", f"revision_site={self.cookie}; HttpOnly; SameSite=Lax")
        self.end_headers()


if __name__ == "__main__":
    sync_chapter()
    sync_class()
    server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8080"))), Pages)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
