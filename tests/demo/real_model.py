"""Passes requests on to a real model, so that the demo still sees what Hermes sends."""

import json
import os
import urllib.error
import urllib.request

from harness import Model, Reply, failure

TIMEOUT = 600


class RealModel(Model):
    def __init__(self, base_url, name):
        super().__init__()
        self._endpoint = f"{base_url.rstrip('/')}/chat/completions"
        self._name = name
        self.last_error = None

    def answer(self, request):
        self.requests.append(request)
        body = {key: value for key, value in request.body.items() if not key.startswith("stream")}
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get("CLEW_DEMO_API_KEY"):
            headers["Authorization"] = f"Bearer {key}"
        data = json.dumps({**body, "model": self._name}).encode()
        try:
            asking = urllib.request.Request(self._endpoint, data, headers)
            with urllib.request.urlopen(asking, timeout=TIMEOUT) as response:
                choice = json.load(response)["choices"][0]
            functions = [call["function"] for call in choice["message"].get("tool_calls") or []]
            calls = [(each["name"], json.loads(each["arguments"] or "{}")) for each in functions]
        except urllib.error.HTTPError as error:
            return self._failed(error.code, error.read().decode(errors="replace"))
        except (OSError, ValueError, LookupError) as error:
            return self._failed(400, str(error))
        self.last_error = None
        return Reply(choice["message"].get("content"), calls=calls, finish=choice["finish_reason"])

    def _failed(self, status, message):
        self.last_error = f"{self._endpoint} failed: {message[:500]}"
        return failure(status, message)
