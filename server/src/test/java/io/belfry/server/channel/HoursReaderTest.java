package io.belfry.server.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.channel.Hours;
import java.time.LocalTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HoursReaderTest {
  @ParameterizedTest
  @CsvSource({
    "09:00-21:00, 09:00, 21:00",
    "9:00 - 21:30, 09:00, 21:30",
    "２２：００～６：００, 22:00, 06:00",
    "18:00–24:00, 18:00, 00:00",
    "00:00-24:00, 00:00, 00:00"
  })
  void readsHours(String typed, LocalTime from, LocalTime to) {
    assertThat(HoursReader.hours(typed)).isEqualTo(new Hours(from, to, Hours.ALWAYS.days()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"9-21", "09:00", "09:00-09:00", "09:60-10:00", "09:00-24:01", "9am-5pm"})
  void refusesOtherHours(String typed) {
    assertThatThrownBy(() -> HoursReader.hours(typed))
        .isExactlyInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "mon-fri, 12345",
    "'Sat, SUNDAY', 67",
    "fri - mon, 1567",
    "周一至周五, 12345",
    "星期天，周三, 37"
  })
  void readsDays(String typed, String numbers) {
    assertThat(HoursReader.days(typed).stream().map(day -> "" + day.getValue()))
        .containsExactly(numbers.split("", 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1-5", "t", "mon-", "weekdays"})
  void refusesOtherDays(String typed) {
    assertThatThrownBy(() -> HoursReader.days(typed)).hasMessageContaining("mon-fri");
  }
}
