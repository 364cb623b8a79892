package io.belfry.system.channels;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What on-call reads when a host goes, with a server in another zone than its machine. */
class NightNoticeTest {
  private static final String ZONE = "Asia/Kathmandu";
  private static final String RUNBOOK = "https://wiki.example.com/crawlers";

  @Test
  void aHostsLossComesFirstWithItsRunbookAMentionAndTheTimeThatStatusShows(@TempDir Path folder)
      throws Exception {
    try (var chat = new StandIn(Provider.DINGTALK);
        var hook = new StandIn(Provider.WEBHOOK);
        var alertmanager = new StandIn(Provider.ALERTMANAGER);
        var belfry = new Belfry(folder, "one").roles("monitor")) {
      belfry.set("alerts", Map.of("language", "zh", "time-zone", ZONE, "pace", "0s"));
      belfry.set("watch", List.of(Map.of("group", "crawlers", "runbook", RUNBOOK)));
      belfry.set(
          "jobs",
          List.of(
              Map.of("name", "own", "schedule", "0 0 29 2 *", "runbook", RUNBOOK + "/own"),
              Map.of("name", "plain", "every", "1h", "group", "crawlers")));
      belfry.set("channels.chat", chat.channel()).set("channels.chat.mention", 13800000000L);
      belfry.set("channels.am", alertmanager.channel()).set("channels.hook", hook.channel());
      belfry.set("channels.shaped", hook.channel());
      belfry.set(
          "channels.shaped.body",
          "{\"version\": 1, \"alerts\": [{\"summary\": \"shaped {{title}}\"}]}");
      Child server = belfry.start().process();

      for (int i = 0; i < 5; i++) {
        String beat =
            "{\"group\":\"crawlers\",\"member\":\"w%d\",\"host\":\"box-7\",\"timeout\":\"2s\"}";
        assertThat(belfry.post("/v1/heartbeats", beat.formatted(i)).status()).isEqualTo(200);
      }
      String title = "[Belfry] 主机 box-7 上的 5 个成员宕机（crawlers）";
      server.awaitWhileAlive(
          "the loss",
          () ->
              chat.texts().stream().anyMatch(text -> text.startsWith(title))
                  && hook.texts().contains("shaped " + title)
                  && hook.texts().stream().anyMatch(text -> text.startsWith("crawlers/"))
                  && !alertmanager.taken().isEmpty());

      JsonNode status = belfry.status();
      String since =
          DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss")
              .withZone(ZoneId.of(ZONE))
              .format(Instant.parse(status.at("/alerts/0/since").asString()));
      assertThat(String.join("\n", chat.texts()))
          .contains("已有 2 秒没有心跳", since + " +05:45", "时区：" + ZONE, "处理手册：" + RUNBOOK);
      assertThat(chat.taken()).allMatch(taken -> taken.mentioned().equals(List.of("13800000000")));
      assertThat(hook.taken())
          .anyMatch(
              taken -> taken.request().json().at("/alerts/0/runbook").asString("").equals(RUNBOOK));
      assertThat(
              alertmanager
                  .taken()
                  .get(0)
                  .request()
                  .json()
                  .at("/0/annotations/runbook_url")
                  .asString())
          .isEqualTo(RUNBOOK);
      assertThat(status.at("/alerts/0/runbook").asString()).isEqualTo(RUNBOOK);
      assertThat(status.path("groups").findValuesAsString("runbook")).containsExactly(RUNBOOK);
      assertThat(status.path("jobs").findValuesAsString("runbook"))
          .containsExactly(RUNBOOK, RUNBOOK + "/own");
      assertThat(status.at("/jobs/1/timeZone").asString()).isEqualTo(ZONE);

      Child command = belfry.cli("status");
      assertThat(command.exitStatus()).isZero();
      assertThat(command.stdout()).contains("Times are in " + ZONE, since, "Runbook: " + RUNBOOK);
    }
  }
}
