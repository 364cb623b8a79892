/** The inlet from a Kafka topic. */
@NullMarked
package io.belfry.push.inlet.kafka;

import org.jspecify.annotations.NullMarked;
