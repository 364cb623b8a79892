package io.belfry.system.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Reply;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What a server's history says. */
public final class Histories {
  private Histories() {}

  /** The entries of every page. */
  public static List<JsonNode> entries(Belfry belfry, String query) {
    List<JsonNode> entries = new ArrayList<>();
    String before = "";
    do {
      Reply reply = belfry.get("/v1/history?limit=1000&before=" + before + "&" + query);
      assertThat(reply.status()).as(reply.body()).isEqualTo(200);
      JsonNode page = reply.json();
      page.path("entries").forEach(entries::add);
      before = page.path("next").asString("");
    } while (!before.isEmpty());
    return entries;
  }

  /** Such as "member-down a recovered hook:firing hook:resolved". */
  static String line(JsonNode entry) {
    var line = new StringBuilder(entry.path("kind").asString());
    line.append(' ').append(entry.path("member").asString());
    if (entry.has("resolution")) {
      line.append(' ').append(entry.path("resolution").asString());
    }
    for (JsonNode told : entry.path("told")) {
      line.append(
          " %s:%s".formatted(told.path("channel").asString(), told.path("status").asString()));
    }
    return line.toString();
  }

  /** Waits until the group's history is exactly these lines, in any order. */
  public static void awaitStory(Belfry belfry, String group, String... lines) {
    await()
        .atMost(Child.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(entries(belfry, "group=" + group))
                    .map(Histories::line)
                    .containsExactlyInAnyOrder(lines));
  }
}
