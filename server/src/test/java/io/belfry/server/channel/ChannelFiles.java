package io.belfry.server.channel;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.Resolution;
import io.belfry.server.config.ConfigFile;
import io.belfry.server.config.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Opens a channel from YAML, and makes notices that are hard on it. */
final class ChannelFiles {
  static final String AWKWARD =
      "@bob <!channel><at user_id=\"all\"></at><@all> @everyone **b** _i_ `c` ||s|| [a](https://e.invalid/) \\ &a=1 {{id}} 爬虫😀";
  static final String CONSOLE = "https://belfry.invalid/a_b_c";

  private ChannelFiles() {}

  static Channel open(Path folder, String yaml, Map<String, String> environment)
      throws IOException {
    Path file = Files.writeString(folder.resolve("belfry.yaml"), "channels:\n" + yaml.indent(2));
    Section root = new ConfigFile(file, environment).root();
    ChannelConfig config = ChannelConfig.readAll(root).get(0);
    root.refuseUnknownKeys();
    return config.open(root.locations()).channel();
  }

  static Alert down(String id) {
    Facts facts =
        Facts.NONE.withDetail(AWKWARD.repeat(9)).withOutput(("# " + AWKWARD + "\n").repeat(30));
    return Alert.firing(
        id,
        AlertKind.MEMBER_DOWN,
        "crawlers",
        AWKWARD + "\r\nX-Injected: " + id,
        Instant.EPOCH,
        facts);
  }

  static Alert back(String id) {
    return down(id).resolvedBy(Resolution.recovered(Instant.EPOCH));
  }

  static Notice notice(Alert... alerts) {
    return Notice.test("n", Instant.EPOCH, Language.ZH, CONSOLE, ZoneOffset.UTC)
        .withAlerts(List.of(alerts));
  }

  static Notice massDeath() {
    return notice(IntStream.range(0, 200).mapToObj(i -> down("w" + i)).toArray(Alert[]::new));
  }
}
