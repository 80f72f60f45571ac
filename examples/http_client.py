"""A client of `isto proxy --http` in MCP revision 2026-07-28, with the standard library only.

ISTO_HOST_TOKEN=... python3 http_client.py http://127.0.0.1:8090/mcp ana SK vehicle "kombi v Žiline"
"""
import json
import os
import sys
from urllib.request import Request, urlopen

REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientInfo": {"name": "example", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
}


def ask_person(form):
    """Shows the form to the person. A model must never answer it."""
    fields = form["requestedSchema"]["properties"]
    options = fields["holder"]["oneOf"]
    print(form["message"], *(f"{index}: {option['title']}" for index, option in enumerate(options)), sep="\n")
    content = {"holder": options[int(input("Number: "))]["const"]}
    for name, field in fields.items():
        if field["type"] == "boolean":
            content[name] = input(f"{field['title']}? {field['description']} [y/N] ").lower() == "y"
    return {"action": "accept", "content": content}


def call_tool(url, person, name, arguments):
    headers = {
        "Authorization": f"Bearer {os.environ['ISTO_HOST_TOKEN']}",
        "Isto-Person": person,
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": name,
    }
    params = {"name": name, "arguments": arguments, "_meta": META}
    while True:
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        with urlopen(Request(url, json.dumps(body).encode(), headers)) as response:
            result = json.load(response)["result"]
        if result["resultType"] != "input_required":
            return result["structuredContent"]
        responses = {key: ask_person(request["params"]) for key, request in result["inputRequests"].items()}
        params.update(requestState=result["requestState"], inputResponses=responses)


if __name__ == "__main__":
    url, person, country, category, statement = sys.argv[1:]
    wish = {"country": country, "category": category, "statement": statement}
    print(json.dumps(call_tool(url, person, "intent_publish_intent", wish), ensure_ascii=False))
