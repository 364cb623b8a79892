package io.belfry.server.run.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessExitTest {
  @ParameterizedTest(name = "{3}")
  @CsvSource(
      textBlock =
          """
          143,      , false, SIGTERM sent straight to the program
          130,      , false, SIGINT sent straight to the program
          130, PT0S , true,  Ctrl-C
          143, PT1H , true,  a long drain that ends by the signal
          20,  PT1S , true,  a status of its own when asked to stop
          255, PT10S, true,  a status above those of signals
          1,   PT11S, false, a failure long after an ignored signal
          137, PT1S , false, had to be killed
          139, PT1S , false, crashed while stopping
          129,      , false, lost its terminal
          1,        , false, failed unasked
          """)
  void distinguishesARequestedStopFromADeath(
      int status, Duration sinceSignal, boolean requested, String description) {
    assertThat(new ProcessExit(status, sinceSignal).stoppedOnRequest())
        .as(description)
        .isEqualTo(requested);
  }
}
