package io.belfry.push.gateway.cursor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.push.json.Mutations;
import io.belfry.push.message.Partitions;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

class CursorTest {
  @ParameterizedTest
  @CsvFileSource(resources = "/formats/cursor-v1.csv")
  void parsesACursorOfVersion1OnlyForItsUserAndEpochs(
      String user, long ownEpoch, long sharedEpoch, long own, long shared, String text) {
    assertThat(Cursor.parse(text, Cursor.fingerprint(user, ownEpoch, sharedEpoch)))
        .isEqualTo(new Cursor(own, shared));
    assertThat(Cursor.parse(text, Cursor.fingerprint(user + "2", ownEpoch, sharedEpoch))).isNull();
    assertThat(Cursor.parse(text, Cursor.fingerprint(user, ownEpoch + 1, sharedEpoch))).isNull();
    assertThat(Cursor.parse(text, Cursor.fingerprint(user, ownEpoch, sharedEpoch + 1))).isNull();
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/formats/cursor-v2.csv")
  void parsesACursorOfVersion2OnlyForItsUser(
      String user, long ownEpoch, long sharedEpoch, String fields, String text) {
    TimedCursor cursor = TimedCursor.parse(text, Partitions.hash(user));

    assertThat(
            List.of(
                cursor.userOffset(),
                cursor.sharedOffset(),
                cursor.userStep(),
                cursor.sharedStep(),
                cursor.issued()))
        .map(String::valueOf)
        .containsExactly(fields.split(" "));
    assertThat(cursor.hasFingerprint(Cursor.fingerprint(user, ownEpoch, sharedEpoch))).isTrue();
    assertThat(cursor.hasFingerprint(Cursor.fingerprint(user, ownEpoch, sharedEpoch + 1)))
        .isFalse();
    assertThat(TimedCursor.parse(text, Partitions.hash(user + "2"))).isNull();
    Random random = new Random(5);
    for (int i = 0; i < 30_000; i++) {
      String damaged = new String(Mutations.of(text.getBytes(UTF_8), random), UTF_8);
      assertThat(TimedCursor.parse(damaged, Partitions.hash(user)))
          .isEqualTo(damaged.equals(text) ? cursor : null);
    }
  }

  @Test
  void noDamagedCursorParses() {
    Random random = new Random(5);
    for (int i = 0; i < 30_000; i++) {
      long fingerprint = random.nextLong();
      Cursor cursor = new Cursor(random.nextLong() >>> 4, random.nextInt(1000));
      String text = cursor.text(fingerprint);
      String damaged = new String(Mutations.of(text.getBytes(UTF_8), random), UTF_8);

      assertThat(Cursor.parse(text, fingerprint)).isEqualTo(cursor);
      assertThat(Cursor.parse(damaged, fingerprint))
          .isEqualTo(damaged.equals(text) ? cursor : null);
    }
  }
}
