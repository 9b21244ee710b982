"""A Hugging Face Hub on loopback, with the routes that huggingface_hub calls to download and to commit."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from huggingface_hub import constants

TOKEN = "hf_loopback"
TREE_PAGE = 3


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=dict)
    """Each commit's files, by its id."""
    refs: dict = field(default_factory=dict)
    parents: dict = field(default_factory=dict)

    def commit(self, files, ref="main"):
        sha = hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()
        self.commits[sha], self.parents[sha], self.refs[ref] = files, self.refs.get(ref), sha

    @property
    def files(self):
        return self.commits[self.refs["main"]]

    def large_files(self):
        """By SHA-256, as the Hub lists the large files of all commits. Each has one of its names, here the latest."""
        every = ((name, data) for files in self.commits.values() for name, data in files.items())
        return {hashlib.sha256(data).hexdigest(): name for name, data in every if name.endswith(".parquet")}


def large(data):
    return {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.uploads = {}, {}
        self.received = []
        """The body of every request."""
        self.failing = None
        """A route that ends so answers 400."""

    def host(self, name, files, ref="main"):
        self.repos.setdefault(name, Repo()).commit(files, ref)

    def environment(self, home):
        settings = {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, "HF_HOME": str(home), "HF_HUB_OFFLINE": "0"}
        return settings | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """Both this process and the commands that it starts see the loopback Hub and no other."""
    home = tmp_path_factory.mktemp("hf")
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in server.environment(home).items():
            monkeypatch.setenv(name, value)
        # The library reads its environment at import.
        for name, value in {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN_PATH": str(home / "token"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        yield server
        server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.received.append(self.body)
        status, content, *headers = self.route(urlsplit(self.path).path)
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (("Content-Length", len(data)), ("Content-Type", "application/json"), *headers):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    do_HEAD = do_POST = do_PUT = do_GET

    def route(self, path):
        hub = self.server
        if hub.failing and path.endswith(hub.failing):
            return 400, {"error": "refused"}
        if path.startswith("/upload/"):
            hub.uploads[path.removeprefix("/upload/")] = self.body
            return 200, {}
        if self.command == "POST" and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"error": "Invalid credentials in Authorization header"}
        if path == "/api/validate-yaml":
            linked = re.search(r"^license_link: (?!LICENSE(\.md)?$|https://)", json.loads(self.body)["content"], re.M)
            return (400, {"errors": [{"message": "bad license_link"}]}) if linked else (200, {"errors": []})
        if path == "/api/repos/create":
            return self.create(json.loads(self.body))
        found = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/]+?)(?:\.git)?(?:/([\w-]+)(?:/([^/]+))?(?:/(.+))?)?", path)
        if not found or found[1] not in hub.repos:
            return 404, {"error": "Repository not found"}, ("X-Error-Code", "RepoNotFound")
        name, verb, revision, rest = (unquote(part or "") for part in found.groups())
        repo = hub.repos[name]
        if verb == "info":
            return self.upload_addresses(json.loads(self.body))
        if verb == "lfs-files":
            return self.erase(repo) if revision == "batch" else self.list_large(repo)
        if verb == "refs":
            return self.list_refs(repo)
        sha = repo.refs.get(revision or "main", revision)
        if sha not in repo.commits:
            return 404, {"error": "Invalid rev id"}, ("X-Error-Code", "RevisionNotFound")
        if verb in ("", "revision"):
            return 200, {"id": name, "sha": sha, "private": repo.private}
        return getattr(self, verb)(repo, sha, rest)

    def create(self, asked):
        name = f"{asked['organization']}/{asked['name']}"
        reply = {"url": f"{self.server.url}/datasets/{name}"}
        if name in self.server.repos:
            return 409, reply
        self.server.host(name, {".gitattributes": b"*.parquet filter=lfs\n"})
        self.server.repos[name].private = asked.get("visibility") == "private"
        return 200, reply

    def tree(self, repo, sha, rest):
        start = int(parse_qs(urlsplit(self.path).query).get("cursor", [0])[0])
        files = sorted(repo.commits[sha].items())
        page = [
            {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            | ({"lfs": large(data)} if name.endswith(".parquet") else {})
            for name, data in files[start : start + TREE_PAGE]
        ]
        more = f'<{self.server.url}{urlsplit(self.path).path}?cursor={start + TREE_PAGE}>; rel="next"'
        return (200, page, ("Link", more)) if start + TREE_PAGE < len(files) else (200, page)

    def list_refs(self, repo):
        refs = [{"name": name, "ref": name, "targetCommit": sha} for name, sha in repo.refs.items()]
        kinds = {"converts": "refs/convert/", "pullRequests": "refs/pr/", "tags": "refs/tags/"}
        listed = {kind: [ref for ref in refs if ref["ref"].startswith(start)] for kind, start in kinds.items()}
        return 200, listed | {"branches": [ref for ref in refs if "/" not in ref["ref"]]}

    def commits(self, repo, sha, rest):
        line = []
        while sha:
            line.append({"id": sha, "authors": [], "date": "2026-01-01T00:00:00.000Z", "title": "", "message": ""})
            sha = repo.parents[sha]
        return 200, line

    def resolve(self, repo, sha, name):
        if name not in repo.commits[sha]:
            return 404, {}, ("X-Error-Code", "EntryNotFound")
        data = repo.commits[sha][name]
        return 200, data, ("X-Repo-Commit", sha), ("ETag", f'"{hashlib.sha1(data).hexdigest()}"')

    def preupload(self, repo, sha, rest):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(".parquet") else "regular" for path in paths}
        return 200, {"files": [{"path": p, "uploadMode": mode, "shouldIgnore": False} for p, mode in modes.items()]}

    def upload_addresses(self, asked):
        for item in asked["objects"]:
            item["actions"] = {"upload": {"href": f"{self.server.url}/upload/{item['oid']}"}}
        return 200, {"transfer": "basic", "objects": asked["objects"]}

    def commit(self, repo, sha, rest):
        files = dict(repo.files)
        for key, value in (json.loads(line).values() for line in self.body.splitlines()):
            if key == "header" and value.get("parentCommit", sha) != sha:
                return 412, {"error": "A commit has happened since"}
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.server.uploads[value["oid"]]
            elif key == "deletedFile" and files.pop(value["path"], None) is None:
                return 404, {"error": "A file with this name doesn't exist"}, ("X-Error-Code", "EntryNotFound")
        repo.commit(files)
        return 200, {"commitUrl": f"{self.server.url}/datasets/a/b/commit/{repo.refs['main']}", "commitOid": sha}

    def list_large(self, repo):
        stamp = {"pushedAt": "2026-01-01T00:00:00.000Z", "size": 1}
        return 200, [
            {"fileOid": oid, "oid": oid[:40], "filename": name, **stamp} for oid, name in repo.large_files().items()
        ]

    def erase(self, repo):
        doomed = json.loads(self.body)["deletions"]["sha"]
        for files in repo.commits.values():
            for name in [name for name, data in files.items() if hashlib.sha256(data).hexdigest() in doomed]:
                del files[name]
        return 200, {}
