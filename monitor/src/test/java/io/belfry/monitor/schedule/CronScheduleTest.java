package io.belfry.monitor.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronScheduleTest {
  private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *        | Asia/Shanghai    | 2024-01-01T02:30+08:00 | 2024-01-02T02:30+08:00
          * * * * *         | UTC              | 2024-01-01T00:00:59.999Z | 2024-01-01T00:01Z
          10-50/20 8,9 * * * | UTC             | 2024-01-01T08:50Z      | 2024-01-01T09:10Z
          0 0 * Feb-MAR sUn | UTC              | 2024-01-01T00:00Z      | 2024-02-04T00:00Z
          0 0 * * 7         | UTC              | 2024-01-01T00:00Z      | 2024-01-07T00:00Z
          0 0 13 * fri      | UTC              | 2024-01-01T00:00Z      | 2024-01-05T00:00Z
          0 0 */2 * fri     | UTC              | 2024-01-05T00:00Z      | 2024-01-19T00:00Z
          0 0 30 2 mon      | UTC              | 2024-01-01T00:00Z      | 2024-02-05T00:00Z
          0 0 29 2 */7      | America/New_York | 2089-01-01T00:00Z      | 2128-02-29T00:00-05:00
          @Hourly           | Asia/Kathmandu   | 2024-01-01T00:00Z      | 2024-01-01T06:00+05:45
          @daily            | UTC              | 2024-01-02T00:00Z      | 2024-01-03T00:00Z
          @weekly           | UTC              | 2024-01-02T00:00Z      | 2024-01-07T00:00Z
          @monthly          | UTC              | 2024-01-02T00:00Z      | 2024-02-01T00:00Z
          @yearly           | UTC              | 2024-01-02T00:00Z      | 2025-01-01T00:00Z
          # A skipped hour
          30 2 * * *        | America/New_York | 2024-03-10T00:00-05:00 | 2024-03-10T03:00-04:00
          15,30 2 * * *     | America/New_York | 2024-03-10T03:00-04:00 | 2024-03-11T02:15-04:00
          */30 2 * * *      | America/New_York | 2024-03-10T00:00-05:00 | 2024-03-11T02:00-04:00
          @daily            | Africa/Cairo     | 2024-04-25T12:00+02:00 | 2024-04-26T01:00+03:00
          0 */2 * * *       | Africa/Cairo     | 2024-04-25T22:00+02:00 | 2024-04-26T02:00+03:00
          # A repeated hour
          30 1 * * *        | America/New_York | 2024-11-03T00:00-04:00 | 2024-11-03T01:30-04:00
          30 1 * * *        | America/New_York | 2024-11-03T01:30-04:00 | 2024-11-04T01:30-05:00
          30 1 * * *        | America/New_York | 2024-11-03T01:10-05:00 | 2024-11-04T01:30-05:00
          30 * * * *        | America/New_York | 2024-11-03T01:30-04:00 | 2024-11-03T01:30-05:00
          # A skipped day is too long a jump for cron to make up for
          0 12 * * *        | Pacific/Apia     | 2011-12-29T12:00-10:00 | 2011-12-31T12:00+14:00
          """)
  void findsTheNextRun(String expression, ZoneId zone, OffsetDateTime after, OffsetDateTime next) {
    assertThat(CronSchedule.parse(expression, zone).next(after.toInstant()))
        .isEqualTo(next.toInstant());
  }

  @Test
  void aMomentBeforeAJumpStillFindsTheSkippedRun() {
    Instant jump = Instant.parse("2024-03-10T07:00:00Z");
    assertThat(CronSchedule.parse("30 2 * * *", NEW_YORK).next(jump.minusNanos(1))).isEqualTo(jump);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                    | must have five fields
          1h                    | use `every`
          0 30 2 * * ?          | This has 6. Leave out seconds
          0 2 * * * curl hush   | and the command
          @daily curl hush      | only one of @hourly
          @reboot               | as a member
          0 2 * * ?             | Write * instead
          0 2 L * *             | the day of the month has L, W or #
          0 2 * * fri#2         | the day of the week has L, W or #
          0 2 ＊ * *            | U+FF0A. Type the ASCII "*"
          0，30 2 * * *         | Type the ASCII ","
          0\u00a02 * * *        | U+00A0. Type the ASCII " "
          0 2 * * 周一          | Type plain ASCII
          60 2 * * *            | the minute must be from 0 to 59
          0 24 * * *            | the hour must be from 0 to 23
          0 2 0 * *             | the day of the month must be from 1 to 31
          0 99999999999 * * *   | the hour must be from 0 to 23
          0 2 * * monday        | three letters such as mon
          0, 2 * * *            | commas and no spaces
          */0 * * * *           | a step of 0
          0/5 * * * *           | Write */5.
          5/15 * * * *          | Write 5-59/15.
          0 22-2 * * *          | Write 22-23,0-2.
          0 2 * * mon-sun       | Write 1-7.
          0 0 30 2 *            | none of its months has such a day
          * 2 8-14 3 */7        | daylight saving skips all of its times
          """)
  void aMistakeIsAnsweredWithItsFix(String expression, String answer) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CronSchedule.parse(expression, NEW_YORK))
        .withMessageContaining(answer)
        .withMessageNotContaining("hush");
  }

  @Test
  void isEqualByExpressionAndZone() {
    assertThat(CronSchedule.parse(" 30\t2  * * *\r\n", NEW_YORK))
        .isEqualTo(CronSchedule.parse("30 2 * * *", NEW_YORK))
        .hasSameHashCodeAs(CronSchedule.parse("30 2 * * *", NEW_YORK))
        .isNotEqualTo(CronSchedule.parse("30 3 * * *", NEW_YORK))
        .isNotEqualTo(CronSchedule.parse("30 2 * * *", ZoneId.of("UTC")));
  }
}
