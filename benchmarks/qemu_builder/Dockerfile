# The builder with arm64 programs under qemu-user in place of its own, as an L4T container has them on a PC.
ARG BUILDER
FROM $BUILDER
COPY install.sh /
RUN sh /install.sh
