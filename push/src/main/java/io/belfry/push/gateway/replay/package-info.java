/** Keeps the log's recent records in memory, for event loops and clients that resume. */
@NullMarked
package io.belfry.push.gateway.replay;

import org.jspecify.annotations.NullMarked;
