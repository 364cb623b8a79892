package io.belfry.monitor.notice;

/** The phrases for one kind of alert: while it fires, after it recovers, and in a word or two. */
record KindPhrases(Phrase firing, Phrase recovered, Phrase shortForm) {

  static KindPhrases of(Alert alert) {
    return switch (alert.kind()) {
      case MEMBER_DOWN -> new KindPhrases(Phrase.DOWN, Phrase.BACK, Phrase.SHORT_DOWN);
      case MEMBER_FLAPPING ->
          new KindPhrases(Phrase.FLAPPING, Phrase.STEADY, Phrase.SHORT_FLAPPING);
      case MEMBER_STALLED ->
          new KindPhrases(Phrase.STALLED, Phrase.PROGRESSING, Phrase.SHORT_STALLED);
      case MEMBER_PROBLEM -> new KindPhrases(Phrase.PROBLEM, Phrase.SOLVED, Phrase.SHORT_PROBLEM);
      case GROUP_BELOW_MINIMUM ->
          new KindPhrases(Phrase.BELOW_MINIMUM, Phrase.ENOUGH, Phrase.SHORT_BELOW_MINIMUM);
      case GROUP_UNREADABLE ->
          new KindPhrases(Phrase.UNREADABLE, Phrase.READABLE, Phrase.SHORT_UNREADABLE);
      case GATEWAY_UNREACHABLE ->
          new KindPhrases(Phrase.UNREACHABLE, Phrase.REACHABLE, Phrase.SHORT_UNREACHABLE);
      case ZOOKEEPER_UNREACHABLE ->
          new KindPhrases(Phrase.NO_ZOOKEEPER, Phrase.ZOOKEEPER_BACK, Phrase.SHORT_NO_ZOOKEEPER);
      case STATE_LOST -> {
        // A detail says which queue overflowed. Neither loss recovers: the incident is closed.
        Phrase loss = alert.facts().detail() == null ? Phrase.STATE_LOST : Phrase.ALERTS_DROPPED;
        yield new KindPhrases(loss, loss, Phrase.SHORT_STATE_LOST);
      }
      case CHANNEL_FAILING ->
          new KindPhrases(
              Phrase.CHANNEL_FAILING, Phrase.CHANNEL_WORKS, Phrase.SHORT_CHANNEL_FAILING);
      case TEST -> new KindPhrases(Phrase.TEST, Phrase.TEST, Phrase.SHORT_TEST);
    };
  }
}
