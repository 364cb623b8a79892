package io.belfry.server.channel;

import static io.belfry.server.channel.ChannelFiles.back;
import static io.belfry.server.channel.ChannelFiles.down;
import static io.belfry.server.channel.ChannelFiles.massDeath;
import static io.belfry.server.channel.ChannelFiles.notice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.server.support.UserException;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class MentionTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DINGTALK | 13800000000                                        | 13800000000
          DINGTALK | [+86 139-0000-0000, +852 5123 4567, 0147282, ALL]  | 13900000000 +852-51234567 0147282 all
          WECOM    | [１３８００００００００, ZhangSan, "@all"]         | 13800000000 ZhangSan all
          FEISHU   | [ou_18eac8d17ad4f02e8bbbb, 所有人]                 | ou_18eac8d17ad4f02e8bbbb all
          SLACK    | ["@U012AB3CD", S0614TZR7, here, all]               | U012AB3CD S0614TZR7 here all
          """)
  void onlyWhoIsNamedIsMentionedAndOnlyWhileSomethingFires(
      Provider provider, String mention, String expected) throws Exception {
    try (var chat = new StandIn(provider)) {
      String keys = JsonMapper.shared().writeValueAsString(chat.channel());
      Channel channel =
          ChannelFiles.open(folder, "c: {mention: " + mention + ", " + keys.substring(1), Map.of());

      channel.send(notice(down("a")));
      channel.send(massDeath());
      channel.send(notice(down("a").asReminder(), back("b")));
      channel.send(notice(back("a")));
      channel.send(notice(down("b"), back("b")));
      var ack =
          new Acknowledgement(
              "1", "@all", "<!channel>", Instant.EPOCH, Instant.EPOCH, false, List.of());
      channel.send(notice(down("c").acknowledgedBy(ack)));

      List<String> who = List.of(expected.split(" "));
      assertThat(chat.taken())
          .extracting(StandIn.Taken::mentioned)
          .containsExactly(who, who, who, List.of(), List.of(), List.of());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          feishu   | 13800000000              | cannot mention by phone number. Give an Open ID
          feishu   | ops@example.com          | Give an Open ID
          slack    | +15005550006             | cannot mention by phone number. Give a member ID
          slack    | "@stephanie"             | Give a member ID
          dingtalk | 张三                     | Give a mobile number
          wecom    | 13800000000，13900000000 | Put several in a list
          """)
  void whatTheChatCannotMentionIsRefusedWithTheFix(String type, String mention, String fix) {
    String yaml =
        "c: {type: %s, url: \"http://127.0.0.1:1/\", mention: %s}".formatted(type, mention);
    assertThatThrownBy(() -> ChannelFiles.open(folder, yaml, Map.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("channels.c.mention", fix);
  }
}
