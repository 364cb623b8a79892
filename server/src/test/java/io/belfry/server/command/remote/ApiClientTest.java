package io.belfry.server.command.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ApiClientTest {
  @Test
  void aRefusedCertificateIsNotBlamedOnAStoppedServer() {
    for (String reason :
        List.of(
            "No subject alternative names present",
            "No name matching localhost found",
            "unable to find valid certification path to requested target")) {
      assertThat(ApiClient.unreachable("cannot reach https://localhost:7070: " + reason))
          .hasMessageContaining("tls.certificate")
          .hasMessageNotContaining("running");
    }
  }

  @Test
  void aHostsNameIsNoReason() {
    assertThat(
            ApiClient.unreachable("cannot reach https://certificates.example.com: no connection"))
        .hasMessageContaining("Is `belfry serve` running");
  }
}
