package io.belfry.monitor.observe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForeignNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          192.168.43.166                                                 | 192.168.43.166
          北京一号                                                         | 北京一号
          10.0.0.1@-@4242                                                | 10.0.0.1@-@4242
          4242@host                                                      | 4242@host
          host:8983_solr                                                 | host:8983_solr
          100%                                                           | 100%
          a+b                                                            | a+b
          worker?token=x                                                 | worker
          user:secret@host:1                                             | host:1
          dubbo://10.0.0.1:20880/com.example.Orders?owner=a@b&token=x    | 10.0.0.1:20880
          dubbo%3A%2F%2Fu%3Ap%4010.0.0.1%3A20880%2FOrders%3Ftoken%3Dx    | 10.0.0.1:20880
          dubbo%253A%252F%252F10.0.0.1%253A20880%253Ftoken%253Dx         | 10.0.0.1:20880
          dubbo%3a%2f%2f10.0.0.1%3A20880%3Ftoken%3Dx%                    | 10.0.0.1:20880
          tri://[::1]:50051/Orders                                       | [::1]:50051
          """)
  void showsOnlyWhatNamesTheMember(String raw, String displayName) {
    assertThat(ForeignNames.displayName(raw)).isEqualTo(displayName);
  }

  @Test
  void noPasswordOrTokenSurvivesWhateverItHolds() {
    var random = new Random(7);
    for (int i = 0; i < 5_000; i++) {
      String password = secret(random, random.nextBoolean() ? "@/:?#;%&+" : "@/:=#;%&+");
      String url =
          "dubbo://user:" + password + "@host:1/Orders?a=b&token=" + secret(random, "@/:?#;%&+=");
      for (int encodings = random.nextInt(3); encodings > 0; encodings--) {
        url = URLEncoder.encode(url, UTF_8);
      }
      assertThat(ForeignNames.displayName(url)).as(url).isEqualTo("host:1");
    }
  }

  @Test
  void anyNameGivesAShortNonEmptyOne() {
    var random = new Random(8);
    for (int i = 0; i < 5_000; i++) {
      String raw = secret(random, "@/:?#;%&+=3AF25 爬").repeat(1 + random.nextInt(40));
      assertThat(ForeignNames.displayName(raw)).as(raw).isNotBlank().hasSizeLessThanOrEqualTo(256);
    }
  }

  private static String secret(Random random, String marks) {
    var secret = new StringBuilder();
    for (int length = 1 + random.nextInt(12); length > 0; length--) {
      secret.append(random.nextBoolean() ? 'Z' : marks.charAt(random.nextInt(marks.length())));
    }
    return secret.toString();
  }
}
