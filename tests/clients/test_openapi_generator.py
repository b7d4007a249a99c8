"""The clients that openapi-generator writes: Java as docs/clients.md shows it, and Python."""

import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from tests.clients.manual import example, run
from tests.support.commands import require_tool, unavailable

# The generator's own jar has the Jackson that its client needs, so Maven need fetch nothing.
JACKSON = files("openapi_generator_cli") / "openapi-generator.jar"
ANNOTATIONS = Path("/usr/share/java/geronimo-annotation-1.3-spec.jar")

_UPLOAD = """
import sys
from openapi_client import ApiClient, Configuration, PredictionsApi

with ApiClient(Configuration(host=sys.argv[1])) as client:
    print(PredictionsApi(client).predict_csv(b"species,cp\\nPidgey,366"))
"""
_OTHER_ROUTES = """
import java.net.URI;
import java.net.http.*;
import org.openapitools.client.*;
import org.openapitools.client.api.*;
import org.openapitools.client.model.*;

public class More {
  public static void main(String[] args) throws Exception {
    var client = new ApiClient();
    client.updateBaseUri(args[0]);
    try {
      var misspelt = new Pokemon().species("Pidgy").cp(366);
      new PredictionsApi(client).predict(misspelt, null, null, null, null);
    } catch (ApiException refusal) {
      var problem = client.getObjectMapper().readValue(refusal.getResponseBody(), Problem.class);
      System.out.println(problem.getCode());
    }
    var pidgey = new Pokemon().species("Pidgey").cp(366).hp(81);
    System.out.println(new PredictionsApi(client).listCandidates(pidgey, 5).getCount());
    var ranked = new SpeciesApi(client).getRanks("Azumarill", 1500, null, null, null, "1/15/14");
    System.out.println(ranked.getRanks().get(0).getRank());
    var box = HttpRequest.BodyPublishers.ofString("Name,CP\\nPidgey,366\\n");
    var upload = HttpRequest.newBuilder(URI.create(args[0] + "/v1/predict/csv")).POST(box).build();
    var table = client.getHttpClient().send(upload, HttpResponse.BodyHandlers.ofLines());
    table.body().skip(1).forEach(line -> System.out.println(line.split(",")[4]));
  }
}
"""


def test_the_java_client_does_what_the_page_says(server, tmp_path):
    require_tool("javac")
    if not ANNOTATIONS.exists():
        unavailable(f"{ANNOTATIONS.name} is not installed")
    run("sh", "-ec", f"{example('Java', 'sh', server).strip()} > log", cwd=tmp_path)
    (tmp_path / "Example.java").write_text(example("Java", "java", server), encoding="utf-8")
    (tmp_path / "More.java").write_text(_OTHER_ROUTES)
    sources = ["Example.java", "More.java", *tmp_path.glob("evocp-client/src/main/**/*.java")]
    libraries = os.pathsep.join(map(str, [JACKSON, ANNOTATIONS, "classes"]))
    options = ["-encoding", "UTF-8", "-proc:none", "-d", "classes"]
    subprocess.run(["javac", *options, "-cp", libraries, *sources], cwd=tmp_path, check=True)
    assert run("java", "-cp", libraries, "Example", cwd=tmp_path) == "676\n"
    more = run("java", "-cp", libraries, "More", server.url, cwd=tmp_path)
    assert more.split() == ["unknown_species", "53", "12", "Pidgeotto", "Pidgeot"]


def test_a_client_that_prefers_json_still_gets_csv_for_a_file(server, tmp_path):
    """Its Python, Go and OkHttp clients ask for JSON alone wherever the schema offers it."""
    require_tool("java")
    generate = f"openapi-generator-cli generate -g python -i {server.url}/openapi.json > log"
    run("sh", "-ec", generate, cwd=tmp_path)
    table = run(sys.executable, "-W", "ignore", "-c", _UPLOAD, server.url, cwd=tmp_path)
    assert table.startswith("\ufeffspecies,cp,row,model,")
