package io.belfry.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Reply;
import io.belfry.testkit.Repository;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every route against every credential. */
class CredentialsTest {
  private static final String PUBLISH_KEY = "test-publish-key-0123456789";
  private static final String FORMER_KEY = "test-former-api-key-0123456789";

  private static final Set<String> OPERATORS = Set.of("api key", "former api key");
  private static final Set<String> OPEN =
      Set.of(
          "GET /",
          "GET /console/{file}",
          "GET /console/{folder}/{file}",
          "GET /healthz",
          "GET /readyz",
          "GET /ack/{token}",
          "POST /ack/{token}");

  /** Who gets in. A route that is not named here or above must be for operators alone. */
  private static final Map<String, Set<String>> OTHERS =
      Map.of(
          "POST /v1/messages", Set.of("api key", "former api key", "publish key"),
          "POST /v1/assign", Set.of("client token"),
          "POST /v1/console/sign-in", Set.of());

  /** From the OpenAPI file, which another test holds to the server's routes. */
  private static Set<String> routes() throws Exception {
    Set<String> routes = new TreeSet<>();
    String path = "";
    for (String line : Files.readAllLines(Repository.root().resolve("docs/openapi.yaml"))) {
      if (line.matches("  /.*:")) {
        path = line.substring(2, line.length() - 1);
      } else if (line.matches("    (get|post|put|patch|delete):")) {
        routes.add(line.replaceAll("\\W", "").toUpperCase(Locale.ROOT) + " " + path);
      }
    }
    return routes;
  }

  @Test
  void eachRouteAdmitsExactlyItsOwn(@TempDir Path folder) throws Exception {
    try (var belfry =
        new Belfry(folder, "one")
            .set("api-key", List.of(Belfry.API_KEY, FORMER_KEY))
            .set("publish-key", PUBLISH_KEY)
            .start()) {
      String token =
          belfry.post("/v1/tokens", "{\"user\":\"alice\"}").json().path("token").asString();
      Map<String, String> credentials = new HashMap<>();
      credentials.put("none", null);
      credentials.put("api key", Belfry.API_KEY);
      credentials.put("former api key", FORMER_KEY);
      credentials.put("start of the api key", Belfry.API_KEY.substring(0, 20));
      credentials.put("publish key", PUBLISH_KEY);
      credentials.put("client token", token);
      credentials.put("unsigned token", "eyJhbGciOiJub25lIn0." + token.split("\\.", -1)[1] + ".");
      credentials.put("token secret", Belfry.TOKEN_SECRET);
      credentials.put("zookeeper auth", Belfry.ZOOKEEPER_AUTH);

      assertThat(routes()).containsAll(OPEN).containsAll(OTHERS.keySet()).contains("GET /metrics");
      for (String route : routes()) {
        String[] call = route.replaceAll("\\{\\w+}", "alice").split(" ", 2);
        Set<String> admitted = new TreeSet<>();
        credentials.forEach(
            (name, secret) -> {
              String body = route.endsWith("sign-in") ? "{\"code\":\"" + secret + "\"}" : null;
              Reply reply = belfry.call(call[0], call[1], secret, body);
              assertThat(reply.status()).as("%s with %s", route, name).isNotEqualTo(500);
              assertThat(reply.body())
                  .doesNotContain(Belfry.API_KEY, PUBLISH_KEY, Belfry.TOKEN_SECRET);
              if (reply.status() != 401 && reply.status() != 403) {
                admitted.add(name);
              }
            });
        assertThat(admitted)
            .as(route)
            .isEqualTo(
                OPEN.contains(route)
                    ? credentials.keySet()
                    : OTHERS.getOrDefault(route, OPERATORS));
      }
    }
  }
}
