package io.belfry.monitor.notice;

import java.util.Locale;

/** Every word that a notice can hold, in both languages. */
enum Phrase {
  DOWN("%s is down", "%s 已宕机"),
  FLAPPING("%s keeps dying", "%s 反复宕机"),
  STALLED("%s is alive but makes no progress", "%s 仍在运行但没有进展"),
  PROBLEM("%s reports a problem", "%s 报告了故障"),
  JOB_FAILED("Job %s has failed", "任务 %s 执行失败"),
  JOB_MISSED("Job %s has missed a run", "任务 %s 未按时执行"),
  JOB_OVERDUE("Job %s has not ended in time", "任务 %s 未按时结束"),
  BELOW_MINIMUM("%s has too few members", "%s 的成员数低于下限"),
  UNREADABLE("%s cannot be read", "%s 无法读取"),
  UNREACHABLE("%s cannot be reached", "%s 无法连接"),
  NO_ZOOKEEPER("Monitor %s cannot reach ZooKeeper", "监控节点 %s 无法连接 ZooKeeper"),
  STATE_LOST("Monitor %s found its stored state wiped", "监控节点 %s 发现已保存的状态被清空"),
  ALERTS_DROPPED("Monitor %s has dropped alerts", "监控节点 %s 丢弃了部分告警"),
  HISTORY_DROPPED("Monitor %s has dropped entries of the history", "监控节点 %s 丢弃了部分历史记录"),
  CHANNEL_FAILING("Channel %s is failing", "通知渠道 %s 发送失败"),
  TEST("This is a test: the channel works", "这是一条测试通知：渠道工作正常"),

  BACK("%s is back", "%s 已恢复"),
  STEADY("%s has stopped dying", "%s 不再反复宕机"),
  PROGRESSING("%s makes progress again", "%s 已恢复进展"),
  SOLVED("%s has solved its problem", "%s 的故障已排除"),
  JOB_SUCCEEDED("Job %s has succeeded", "任务 %s 已执行成功"),
  JOB_ENDED("Job %s has ended", "任务 %s 已结束"),
  ENOUGH("%s has enough members again", "%s 的成员数已恢复"),
  READABLE("%s can be read again", "%s 已恢复读取"),
  REACHABLE("%s can be reached again", "%s 已恢复连接"),
  ZOOKEEPER_BACK("Monitor %s reaches ZooKeeper again", "监控节点 %s 已重新连上 ZooKeeper"),
  CHANNEL_WORKS("Channel %s works again", "通知渠道 %s 已恢复"),

  DIED_AND_BACK("%s died and is back", "%s 曾宕机，现已恢复"),
  REPLACED("%s was replaced by %s", "%s 已由 %s 接替"),
  DIED_AND_REPLACED("%s died and was replaced by %s", "%s 已宕机，并由 %s 接替"),
  FORGOTTEN("Forgotten by an operator: %s", "已由运维人员移除：%s"),
  CLOSED("No longer applies: %s", "已不再适用：%s"),
  BRIEF("Over already: %s", "现已恢复：%s"),
  REMINDER("Still open: %s", "仍未恢复：%s"),
  ACKNOWLEDGED("Acknowledged: %s", "已认领：%s"),
  ACKNOWLEDGED_BY("Acknowledged by %s: %s", "已由 %s 认领：%s"),
  ACK_UNTIL("No escalation or reminder until %s", "%s 之前不再升级或提醒"),
  ACK_NOTE("%s. Note: %s", "%s。备注：%s"),
  ACK_LINK("Acknowledge: %s", "认领：%s"),

  WITH_DETAIL("%s: %s", "%s：%s"),
  WITH_FACTS("%s (%s)", "%s（%s）"),
  COMMA(", ", "，"),
  HOST("host %s", "主机 %s"),
  EXIT_STATUS("exit status %d", "退出码 %d"),
  WITH_SIGNAL("%s [%s]", "%s［%s］"),
  SIGKILL("SIGKILL, often the out-of-memory killer", "SIGKILL，常见原因是内存不足被系统杀掉"),
  SIGSEGV("SIGSEGV, a crash in native code", "SIGSEGV，段错误"),
  WITH_PAST_DETAIL("%s; the cause was: %s", "%s；此前的原因：%s"),
  HOST_LOST("Host %s lost %d members", "主机 %s 上的 %d 个成员宕机"),
  HOSTS_LOST("%d hosts lost %d members: %s", "%d 台主机上的 %d 个成员宕机：%s"),
  ALSO("%s; also %s", "%s；另有%s"),
  DEATHS("%d deaths", "宕机 %d 次"),
  FAILURES("%d failures in a row", "连续失败 %d 次"),
  AFTER_FAILURES("after %d failures in a row", "此前连续失败 %d 次"),
  PING_MAY_BE_LOST(
      "Belfry was away at the time, so the ping may have been lost", "当时 Belfry 不可用，上报可能已丢失"),
  LEFT("%d left", "剩余 %d 个"),
  PRESENT("%d present", "现有 %d 个"),
  MINIMUM("minimum %d", "下限 %d 个"),
  SINCE("%s, since %s", "%s，始于 %s"),
  DUE("%s, due at %s", "%s，应于 %s 执行"),
  STARTED("%s, started at %s", "%s，开始于 %s"),
  AT("%s, at %s", "%s，时间 %s"),
  RESOLVED_AT("%s, resolved at %s", "%s，%s 解除"),
  BETWEEN("%s, from %s to %s", "%s，%s 至 %s"),

  SHORT_DOWN("down", "宕机"),
  SHORT_FLAPPING("flapping", "反复宕机"),
  SHORT_STALLED("stalled", "停滞"),
  SHORT_PROBLEM("in trouble", "故障"),
  SHORT_JOB_FAILED("failed", "执行失败"),
  SHORT_JOB_MISSED("missed", "未执行"),
  SHORT_JOB_OVERDUE("overdue", "执行超时"),
  SHORT_BELOW_MINIMUM("below minimum", "成员不足"),
  SHORT_UNREADABLE("unreadable", "无法读取"),
  SHORT_UNREACHABLE("unreachable", "无法连接"),
  SHORT_NO_ZOOKEEPER("without ZooKeeper", "连不上ZooKeeper"),
  SHORT_STATE_LOST("lost its state", "状态丢失"),
  SHORT_CHANNEL_FAILING("failing to send", "发送失败"),
  SHORT_TEST("test", "测试"),
  SHORT_STILL("still %s", "仍然%s"),
  SHORT_BRIEF("%s and back", "%s后恢复"),
  SHORT_JOB_BRIEF("%s and resolved", "%s后恢复"),
  SHORT_ACKNOWLEDGED("acknowledged", "已认领"),
  SHORT_HOST_LOST("%d down on host", "主机上%d个成员宕机"),
  SHORT_RESOLVED("resolved", "已恢复"),
  SHORT_FIRING("firing", "未恢复"),
  SHORT_ALERTS("alerts", "告警"),
  COUNTED("%d %s", "%d个%s"),

  MORE("... and %d more", "……另有 %d 条"),
  RUNBOOK("Runbook: %s", "处理手册：%s"),
  RUNBOOK_FOR("Runbook for %s: %s", "%s 的处理手册：%s"),
  TIME_ZONE("Time zone: %s", "时区：%s"),
  CONSOLE("Console: %s", "控制台：%s"),
  LAST_TODAY("Daily limit reached: this is the last message today.", "已达每日上限，这是今天的最后一条。"),
  SHORT_LAST_TODAY("last SMS today", "今日最后一条短信");

  private final String english;
  private final String chinese;

  Phrase(String english, String chinese) {
    this.english = english;
    this.chinese = chinese;
  }

  String in(Language language, Object... values) {
    return String.format(Locale.ROOT, language == Language.ZH ? chinese : english, values);
  }
}
