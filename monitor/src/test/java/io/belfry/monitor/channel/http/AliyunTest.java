package io.belfry.monitor.channel.http;

import static io.belfry.monitor.notice.Notices.back;
import static io.belfry.monitor.notice.Notices.down;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Channels;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notices;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AliyunTest {
  @Test
  void theSignatureMatchesAliyunsPublishedVector() {
    Map<String, String> headers =
        new AliyunSigner("YourAccessKeyId", "YourAccessKeySecret")
            .headers(
                "ecs.cn-shanghai.aliyuncs.com",
                "RunInstances",
                "2014-05-26",
                Map.of(
                    "RegionId",
                    "cn-shanghai",
                    "ImageId",
                    "win2019_1809_x64_dtc_zh-cn_40G_alibase_20230811.vhd"),
                Instant.parse("2023-10-26T10:22:32.400Z"),
                "3156853299f313e23d1673dc12e1703d");
    assertThat(headers.get("Authorization"))
        .endsWith(",Signature=06563a9e1b43f5dfe96b81484da74bceab24a1d853912eee15083a6f0f3283c0");
  }

  @Test
  void theQueryIsEncodedAsTheSignatureDemands() {
    assertThat(Endpoint.encode(Map.of("b", "a b*~+钟", "a", "1")))
        .isEqualTo("a=1&b=a%20b%2A~%2B%E9%92%9F");
  }

  @ParameterizedTest
  @CsvSource({
    "192.168.43.116, 192-168-43-116",
    "[fd00::17]:20880, -fd00-17-20880",
    "crawler-0042.rack-17.production.cn-hangzhou.corp.example.com, crawler-0042-rack-17-pr~example-com",
    "crawler-production-hangzhou-0042.internal.corp.example.co.uk, crawler-production-hangzhou-0042",
    "product-crawler-deployment-for-cn-hangzhou-7d9f8b6c5d-x2k9qz, product-crawler-deploym~6c5d-x2k9qz"
  })
  void aMembersNameHoldsNoAddressAndStillIdentifiesIt(String member, String shown)
      throws Exception {
    try (var aliyun = new StandIn(Provider.ALIYUN_SMS)) {
      Channels.of(Provider.ALIYUN_SMS, aliyun.url()).send(Notices.of(down(member)));
      assertThat(aliyun.texts())
          .singleElement()
          .asString()
          .startsWith("crawlers | " + shown + " | down, 2 left | ");
    }
  }

  @Test
  void noVariableIsEverEmptyTooLongOrAnAddress() {
    var random = new Random(3);
    List<String> pieces =
        List.of("a", "7", ".", ":", "/", "爬", "😀", "𠀀", " ", "【", "example.com");
    for (int round = 0; round < 500; round++) {
      List<Alert> alerts = new ArrayList<>();
      for (int i = 1 + random.nextInt(12); i > 0; i--) {
        var name = new StringBuilder();
        random
            .ints(1 + random.nextInt(50), 0, pieces.size())
            .forEach(p -> name.append(pieces.get(p)));
        String member = name.toString();
        alerts.add(
            List.of(down(member), back(member), down(member).asReminder()).get(random.nextInt(3)));
      }
      int limit = SmsTemplate.LEAST_VARIABLE_LIMIT + random.nextInt(16);
      var notice = Notices.of(random.nextBoolean() ? Language.EN : Language.ZH, alerts);

      assertThat(new SmsTemplate("s", "c", limit).variables(notice).values())
          .allSatisfy(
              value ->
                  assertThat(value)
                      .isNotBlank()
                      .hasSizeLessThanOrEqualTo(limit)
                      .doesNotContain(".", "/", "【"));
    }
  }
}
