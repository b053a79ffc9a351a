"""A Hub on loopback for the real client, after the requests in huggingface_hub's source: commits, LFS and pulls."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

TOKEN = "hf_stand_in"


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})

    @property
    def files(self):
        return self.commits[self.branches["main"]]


class Hub(ThreadingHTTPServer):
    """`faults` maps a part of a path to the status to answer with, or to "drop"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.lfs, self.faults, self.requests = {}, {}, {}, []
        threading.Thread(target=self.serve_forever, daemon=True).start()


def _entry(path, content):
    return {"type": "file", "path": path, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def missing(self, what):
        self.reply({"error": what}, 404, X_Error_Code=f"{what}NotFound")

    def serve(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append(f"{self.command} {path}")
        fault = next((fault for part, fault in hub.faults.items() if part in path), None)
        size = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(size // 2 if fault == "drop" else size)
        authorised = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if fault == "drop":
            return self.connection.close()
        if fault:
            return self.reply({"error": "injected"}, fault)
        if path.startswith("/lfs/"):
            assert hashlib.sha256(body).hexdigest() == path[5:]
            hub.lfs[path[5:]] = body
            return self.reply({})
        if not authorised and (self.command not in ("GET", "HEAD") or "whoami" in path) and "paths-info" not in path:
            return self.reply({"error": "Invalid credentials"}, 401)
        if path in ("/api/validate-yaml", "/api/whoami-v2"):
            return self.reply({"name": "me"})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        match = re.fullmatch(
            r"/(?:api/)?(?:(dataset|model)s/)?([^/]+/[^/]+?)(?:\.git)?(?:/([\w-]+)(?:/([^/]+)(?:/(.*))?)?)?", path
        )
        repo = match and hub.repos.get((match[1] or "model", match[2]))
        if not repo or (repo.private and not authorised):
            return self.missing("Repo")
        return self.serve_repo(repo, match[2], match[3] or "revision", match[4] or "main", match[5] or "", body)

    do_GET = do_HEAD = do_POST = do_PUT = serve  # noqa: N815

    def create(self, asked):
        kind, name = asked.get("type") or "model", f"{asked['organization']}/{asked['name']}"
        exists = (kind, name) in self.server.repos
        self.server.repos.setdefault((kind, name), Repo(asked.get("private", asked.get("visibility") == "private")))
        self.reply({"url": f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{name}"}, 409 if exists else 200)

    def serve_repo(self, repo, name, action, revision, file, body):
        if action == "settings":
            repo.private = json.loads(body).get("private", json.loads(body).get("visibility") == "private")
            return self.reply({})
        if action == "branch":
            repo.branches.setdefault(revision, repo.branches["main"])
            return self.reply({})
        if action == "info":
            objects = json.loads(body)["objects"]
            for each in (each for each in objects if each["oid"] not in self.server.lfs):
                each["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{each['oid']}"}}
            return self.reply({"transfer": "basic", "objects": objects})
        if (sha := repo.branches.get(revision, revision)) not in repo.commits:
            return self.missing("Revision")
        files = repo.commits[sha]
        if action == "preupload":
            paths = [each["path"] for each in json.loads(body)["files"]]
            modes = {path: "lfs" if path.endswith((".safetensors", ".parquet")) else "regular" for path in paths}
            return self.reply(
                {"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]}
            )
        if action == "commit":
            return self.commit(repo, name, revision, dict(files), body)
        if action == "revision":
            card = files.get("README.md", b"").decode().split("---\n")
            info = {
                "id": name,
                "sha": sha,
                "private": repo.private,
                "siblings": [{"rfilename": path} for path in files],
            }
            return self.reply({**info, "cardData": yaml.safe_load(card[1]) if len(card) > 1 else {}})
        if action in ("tree", "paths-info"):
            return self.list_files(files, action, file, body)
        if action != "resolve" or file not in files:
            return self.reply({"error": "Entry"}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        return self.reply(files[file], ETag=f'"{_entry(file, files[file])["oid"]}"', X_Repo_Commit=sha)

    def commit(self, repo, name, branch, files, body):
        for line in map(json.loads, body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "deletedFile":
                del files[value["path"]]
            elif kind != "header":
                files[value["path"]] = (
                    self.server.lfs[value["oid"]] if kind == "lfsFile" else base64.b64decode(value["content"])
                )
        sha = repo.branches[branch] = hashlib.sha1(repo.branches[branch].encode() + body).hexdigest()
        repo.commits[sha] = files
        self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha})

    def list_files(self, files, action, folder, body):
        entries = {path: _entry(path, content) for path, content in files.items()}
        folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
        entries |= {path: {"type": "directory", "path": path, "oid": "0" * 40} for path in folders}
        if action == "paths-info":
            return self.reply([entries[path] for path in parse_qs(body.decode())["paths"] if path in entries])
        if folder and folder not in folders:
            return self.missing("Entry")
        prefix, deep = f"{folder}/" if folder else "", "recursive=true" in self.path.lower()
        return self.reply(
            [e for p, e in entries.items() if p.startswith(prefix) and (deep or "/" not in p[len(prefix) :])]
        )
