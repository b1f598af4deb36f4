"""An agent in a threaded Flask app. A Django view calls `agent.sync` in the same way."""

from flask import Flask, request, session

from surefoot import Agent, NotYourSession, StalePending, UnknownSession


def create_app(agent: Agent) -> Flask:
    app = Flask(__name__)

    @app.post("/chats/<chat>/messages")
    def send(chat: str) -> dict:
        body = request.get_json()
        turn = agent.sync.send(chat, body["text"], user_id=session["user"], message_id=body["id"])
        return turn.model_dump(mode="json")

    @app.post("/chats/<chat>/confirm")
    def confirm(chat: str) -> dict:
        turn = agent.sync.confirm(chat, request.get_json()["pending_id"], user_id=session["user"])
        return turn.model_dump(mode="json")

    @app.errorhandler(StalePending)
    def stale(error: StalePending) -> tuple[dict, int]:
        return {"error": str(error)}, 409

    @app.errorhandler(UnknownSession)
    @app.errorhandler(NotYourSession)
    def unknown(error: Exception) -> tuple[dict, int]:
        return {"error": "there is no such chat"}, 404  # the same for both, so ids can't be probed

    return app
