package io.belfry.server.channel;

import static io.belfry.server.channel.ChannelFiles.CONSOLE;
import static io.belfry.server.channel.ChannelFiles.back;
import static io.belfry.server.channel.ChannelFiles.down;
import static io.belfry.server.channel.ChannelFiles.massDeath;
import static io.belfry.server.channel.ChannelFiles.notice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Notice;
import io.belfry.testkit.Child;
import io.belfry.testkit.Ports;
import io.belfry.testkit.Repository;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.Request;
import io.belfry.testkit.provider.StandIn;
import jakarta.mail.internet.MimeUtility;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Each recipe, as the manual has it, is held to the rules of its service. */
class RecipesTest {
  private static final String ROUTING_KEY = "0123456789abcdef".repeat(2);
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "TELEGRAM_TOKEN", "123:abc",
          "PAGERDUTY_KEY", ROUTING_KEY,
          "TEAMS_URL", "https://teams.invalid/workflows/1",
          "DISCORD_URL", "https://discord.invalid/api/webhooks/1/abc",
          "NTFY_TOPIC", "alerts");
  private static final List<Notice> NOTICES =
      List.of(notice(down("a")), massDeath(), notice(back("a")));
  private static final String MENTION = "(?<!\\w)@\\w";

  @TempDir Path folder;

  @Test
  void telegram() throws Exception {
    assertThat(requests("telegram", NOTICES))
        .hasSize(3)
        .allSatisfy(
            request -> {
              JsonNode body = request.json();
              assertThat(request.uri().getPath()).isEqualTo("/bot123:abc/sendMessage");
              assertThat(body.path("chat_id").asString()).matches("-?\\d+");
              assertThat(body.has("parse_mode")).isFalse();
              assertText(body.path("text").stringValue(), 4096);
            });
  }

  @Test
  void discord() throws Exception {
    assertThat(requests("discord", NOTICES))
        .hasSize(3)
        .allSatisfy(
            request -> {
              assertThat(request.json().at("/allowed_mentions/parse").toString()).isEqualTo("[]");
              String content = request.json().path("content").stringValue();
              assertText(content, 2000);
              assertThat(content.replace(CONSOLE, "").replaceAll("\\\\.", ""))
                  .doesNotContainPattern("[\\\\*_~`|<\\[#]");
            });
  }

  @Test
  void teams() throws Exception {
    assertThat(requests("teams", NOTICES))
        .hasSize(3)
        .allSatisfy(
            request -> {
              assertThat(request.body().getBytes(UTF_8).length).isLessThan(28_000);
              assertThat(request.json().path("type").asString()).isEqualTo("message");
              JsonNode attachment = request.json().at("/attachments/0");
              assertThat(attachment.path("contentType").asString())
                  .isEqualTo("application/vnd.microsoft.card.adaptive");
              // A TextBlock would read Markdown.
              assertThat(attachment.path("content").findValuesAsString("type"))
                  .containsExactly("AdaptiveCard", "RichTextBlock", "TextRun");
              assertText(attachment.at("/content/body/0/inlines/0/text").stringValue(), 14_000);
            });
  }

  @Test
  void pagerDuty() throws Exception {
    Set<String> open = new HashSet<>();
    List<Request> events =
        requests("pagerduty", List.of(massDeath(), notice(down("a"), back("a"), back("w7"))));
    for (Request request : events) {
      JsonNode event = request.json();
      assertThat(request.uri().getPath()).isEqualTo("/v2/enqueue");
      assertThat(event.path("routing_key").asString()).isEqualTo(ROUTING_KEY);
      assertThat(event.at("/payload/summary").asString().getBytes(UTF_8).length).isBetween(1, 1024);
      assertThat(event.at("/payload/source").asString()).hasSizeBetween(1, 255);
      assertThat(event.at("/payload/severity").asString())
          .isIn("critical", "error", "warning", "info");
      assertThat(Instant.parse(event.at("/payload/timestamp").asString())).isEqualTo(Instant.EPOCH);
      String key = event.path("dedup_key").asString();
      String action = event.path("event_action").asString();
      assertThat(action).isIn("trigger", "resolve");
      assertThat(action.equals("trigger") ? open.add(key) : open.remove(key)).isTrue();
    }
    assertThat(events).hasSize(203);
    assertThat(open).hasSize(199).doesNotContain("a", "w7");
  }

  @Test
  void ntfy() throws Exception {
    List<Request> requests = requests("ntfy", NOTICES);
    assertThat(requests)
        .extracting(request -> request.header("Priority"))
        .containsExactly("high", "high", "default");
    for (Request request : requests) {
      assertThat(request.uri().getPath()).isEqualTo("/alerts");
      assertThat(MimeUtility.decodeText(request.header("Title"))).startsWith("[Belfry] ");
      assertThat(request.body().getBytes(UTF_8).length).isLessThan(4096);
      assertText(request.body(), 4096);
    }
  }

  @Test
  void ntfysOwnServer() throws Exception {
    Optional<String> program = Repository.program("ntfy");
    assertThat(program).as("ntfy, which ./test fetches").isPresent();
    String address = "127.0.0.1:" + Ports.free();
    Path config =
        Files.writeString(folder.resolve("server.yml"), "listen-http: \"" + address + "\"\n");
    try (Child server = Child.start(program.get(), "serve", "--config", config.toString())) {
      Channel channel = open("ntfy", "http://" + address);
      server.awaitWhileAlive("its port", () -> answers(channel));
      for (Notice notice : NOTICES) {
        channel.send(notice);
      }

      List<JsonNode> messages;
      try (var in = URI.create("http://" + address + "/alerts/json?poll=1").toURL().openStream()) {
        messages =
            new String(in.readAllBytes(), UTF_8)
                .lines()
                .map(JsonMapper.shared()::readTree)
                .toList();
      }
      assertThat(messages)
          .extracting(message -> message.path("priority").asInt(3))
          .containsExactly(4, 4, 3);
      assertThat(messages.get(1).path("title").asString()).isEqualTo("[Belfry] 200个宕机（crawlers）");
      assertThat(messages)
          .allSatisfy(
              message -> {
                assertThat(message.propertyNames()).doesNotContain("attachment", "content_type");
                assertText(message.path("message").asString(), 4096);
              });
    }
  }

  private static boolean answers(Channel channel) {
    try {
      channel.check();
      return true;
    } catch (ChannelFailure notYet) {
      return false;
    }
  }

  private static void assertText(String text, int limit) {
    assertThat(text)
        .hasSizeLessThanOrEqualTo(limit)
        .contains("Belfry", "crawlers")
        .endsWith(CONSOLE)
        .doesNotContainPattern(MENTION);
  }

  private List<Request> requests(String name, List<Notice> notices) throws Exception {
    List<Request> requests = new CopyOnWriteArrayList<>();
    try (var service = new StandIn(Provider.WEBHOOK)) {
      service.script(
          request -> {
            requests.add(request);
            return Optional.of(new StandIn.Answer(202, ""));
          });
      Channel channel = open(name, "http://" + service.url().getAuthority());
      for (Notice notice : notices) {
        channel.send(notice);
      }
    }
    return requests;
  }

  /** The recipe, with only its server replaced. */
  private Channel open(String name, String server) throws IOException {
    String manual = Files.readString(Repository.root().resolve("docs/channels.md"));
    Matcher recipe = Pattern.compile("(?s)```yaml\n(" + name + ":\n.*?)```").matcher(manual);
    assertThat(recipe.find()).as("the recipe for " + name).isTrue();
    String yaml = recipe.group(1);
    for (var variable : ENVIRONMENT.entrySet()) {
      yaml = yaml.replace("${" + variable.getKey() + "}", variable.getValue());
    }
    yaml = yaml.replaceFirst("url: https://[^/]+", "url: " + server);
    assertThat(yaml).contains("url: " + server);
    return ChannelFiles.open(folder, yaml, Map.of());
  }
}
