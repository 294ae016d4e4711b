# Boots a Debian with systemd under QEMU, and runs operate.sh there. This folder also needs oddout.deb.
ARG BASE
FROM $BASE AS guest
COPY . /operator
RUN apt-get update -qq && apt-get install -qq --no-install-recommends \
        linux-image-cloud-amd64 systemd-sysv dbus mosquitto mosquitto-clients \
    && apt-get install -qq --no-install-recommends --download-only /operator/oddout.deb
COPY operate.service /etc/systemd/system/

FROM $BASE
RUN apt-get update -qq && apt-get install -qq --no-install-recommends e2fsprogs qemu-system-x86
COPY --from=guest / /guest
RUN rm -f /guest/.dockerenv && printf '127.0.0.1 localhost\n::1 localhost\n' >/guest/etc/hosts
CMD mke2fs -q -t ext4 -d /guest /disk 2G && qemu-system-x86_64 -m 1024 -nographic -no-reboot -nic none \
    -drive file=/disk,format=raw,if=virtio -kernel /guest/vmlinuz -initrd /guest/initrd.img \
    -append "root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.wants=operate.service systemd.getty_auto=no"
