"""The manual's WhatsApp desk and its Django recipe, run as a reader would run them."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

DJANGO_SITE = """
import django
from django.conf import settings

apps = [f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")]
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}
settings.configure(SECRET_KEY="test", INSTALLED_APPS=apps, DATABASES={"default": database},
                   ROOT_URLCONF=__name__, ALLOWED_HOSTS=["testserver"])
django.setup()

from django.contrib.auth.models import User
from django.core.management import call_command
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from fastapi.testclient import TestClient

from examples.hosting.django_asgi import create_application
from surefoot import Agent, Context, tool

urlpatterns = [path("", lambda request: HttpResponse("home"))]
call_command("migrate", verbosity=0)

@tool(examples=["close my account"])
def close_account(ctx: Context) -> None:
    User.objects.filter(pk=ctx.user_id).update(is_active=False)

def log_in(name, **fields):
    (browser := Client()).force_login(User.objects.create(username=name, **fields))
    web.cookies["sessionid"] = browser.cookies["sessionid"].value

def say(text):
    return web.post("/help/sessions/s/messages", json={"text": text})

with TestClient(create_application(Agent([close_account], db="desk.db", embeddings=None))) as web:
    assert (web.get("/").text, say("hello").status_code) == ("home", 401)
    log_in("ann")
    assert web.get("/help/staff/inbox").status_code == 403
    say("close my account")
    assert say("yes").json()["receipts"]
    assert say("hello").status_code == 401
    log_in("kim", is_staff=True)
    assert len(web.get("/help/staff/writes").json()) == 1
"""


def files_in(page):
    return re.findall(r"^```py\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def run(code, folder):
    (folder / "main.py").write_text(f"import sys; sys.path.append({str(ROOT)!r})\n{code}")
    done = subprocess.run([sys.executable, "main.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_three_messages_and_a_photo_are_approved_and_the_customer_is_told(tmp_path):
    desk, trial = files_in("docs/channels.md")
    assert len(desk.splitlines()) < 30
    (tmp_path / "desk.py").write_text(desk)
    said = run(trial, tmp_path).splitlines()
    assert "PO1001" in said[0]
    assert said[-1].endswith("PO1001 is refunded.")


def test_the_router_serves_djangos_users_and_a_tool_uses_its_orm(tmp_path):
    [shown] = files_in("docs/hosting.md")
    assert shown in (ROOT / "examples/hosting/django_asgi.py").read_text("utf-8")
    run(DJANGO_SITE, tmp_path)
