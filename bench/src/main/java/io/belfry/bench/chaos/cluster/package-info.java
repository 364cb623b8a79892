/** The processes, network and traffic that a chaos run strikes. */
@NullMarked
package io.belfry.bench.chaos.cluster;

import org.jspecify.annotations.NullMarked;
