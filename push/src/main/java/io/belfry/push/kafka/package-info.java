/** Creates Kafka clients and topics for the log and inlets. */
@NullMarked
package io.belfry.push.kafka;

import org.jspecify.annotations.NullMarked;
