"""A web endpoint that answers a photo, and checks a grid that its user has corrected: `flask --app endpoint run`.

curl --data-binary @photo.jpg http://127.0.0.1:5000/read
"""

from typing import Any

from flask import Flask, request

import ninefold

app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 32 << 20
reader = ninefold.Reader()


@app.post("/read")
def read() -> list[dict[str, Any]]:
    return [record.to_dict() for record in reader.read(request.get_data())]


@app.post("/check")
def check() -> tuple[dict[str, Any], int]:
    try:
        return ninefold.check(request.form["digits"], request.form["givens"]).to_dict(), 200
    except ValueError as error:
        return {"error": str(error)}, 400
