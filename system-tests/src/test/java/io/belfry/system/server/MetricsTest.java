package io.belfry.system.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Repository;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All roles after some traffic, judged by Prometheus's own linter. */
class MetricsTest {
  @Test
  void countByGroupAndJobAndPassPromtool(@TempDir Path folder) throws Exception {
    try (var hook = new StandIn(Provider.WEBHOOK);
        var belfry = new Belfry(folder, "one")) {
      belfry.set("channels.hook", hook.channel());
      belfry.set("jobs", List.of(Map.of("name", "export", "every", "1h"))).start();

      for (String member : List.of("a", "b", "c")) {
        String json = "{\"group\":\"爬虫\",\"member\":\"%s\",\"timeout\":\"1h\"}".formatted(member);
        assertThat(belfry.post("/v1/heartbeats", json).status()).isEqualTo(200);
      }
      awaitMetrics(
          belfry,
          "belfry_group_members{group=\"爬虫\",state=\"up\"} 3.0",
          "belfry_group_deaths_total{group=\"爬虫\"} 0.0");
      belfry.post("/v1/farewells", "{\"group\":\"爬虫\",\"member\":\"a\",\"clean\":false}");
      belfry.post("/v1/farewells", "{\"group\":\"爬虫\",\"member\":\"b\",\"clean\":true}");
      belfry.get("/ping/" + belfry.memberKey() + "/export/3");
      String message = "{\"user\":\"alice\",\"data\":1}";
      assertThat(belfry.post("/v1/messages", "[" + message + "," + message + "]").status())
          .isEqualTo(202);
      assertThat(belfry.post("/v1/messages", "{}").status()).isEqualTo(400);

      awaitMetrics(
          belfry,
          "belfry_group_members{group=\"爬虫\",state=\"up\"} 1.0",
          "belfry_group_members{group=\"爬虫\",state=\"down\"} 1.0",
          "belfry_group_deaths_total{group=\"爬虫\"} 1.0",
          "belfry_group_alerts_open{group=\"爬虫\"} 1.0",
          "belfry_group_alerts_open{group=\"jobs\"} 1.0",
          "belfry_job_runs_total{group=\"jobs\",name=\"export\",outcome=\"failed\"} 1.0",
          "belfry_publish_accepted_total 2.0",
          "belfry_publish_refused_total{reason=\"invalid\"} 1.0",
          "belfry_notices_total{channel=\"hook\",outcome=\"delivered\"}",
          "process_cpu_seconds_total ");
      Path scrape = Files.writeString(folder.resolve("metrics.txt"), belfry.get("/metrics").body());
      String promtool =
          Repository.program("promtool")
              .orElseThrow(() -> new AssertionError("./test installs promtool"));
      Child lint =
          Child.start(
              new ProcessBuilder(promtool, "check", "metrics").redirectInput(scrape.toFile()));
      int status = lint.exitStatus();
      assertThat(lint.output()).isEmpty();
      assertThat(status).isZero();

      belfry.post("/v1/farewells", "{\"group\":\"爬虫\",\"member\":\"c\",\"clean\":true}");
      assertThat(belfry.post("/v1/forget", "{\"group\":\"爬虫\"}").status()).isEqualTo(200);
      awaitMetrics(belfry, "belfry_members 1.0", "belfry_alerts_open 1.0");
      belfry
          .process()
          .awaitWhileAlive(
              "no member of the group",
              () ->
                  belfry
                      .get("/metrics")
                      .body()
                      .lines()
                      .filter(line -> line.startsWith("belfry_group_members{group=\"爬虫\""))
                      .allMatch(line -> line.endsWith(" 0.0")));
    }
  }

  private static void awaitMetrics(Belfry belfry, String... lines) {
    for (String line : lines) {
      belfry.process().awaitWhileAlive(line, () -> belfry.get("/metrics").body().contains(line));
    }
  }
}
